profile_sources += files('chain_maker.c', 'filter.c', 'frames.c', 'pipeline.c', 'worker_pool.c')
