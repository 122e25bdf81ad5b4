profile_sources += files('bind.c', 'chain_maker.c', 'decode.c', 'filter.c', 'frames.c', 'pipeline.c', 'worker_pool.c')
