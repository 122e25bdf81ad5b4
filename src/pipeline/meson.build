profile_sources += files('bind.c', 'chain_maker.c', 'decode.c', 'filter.c', 'frame_matcher.c', 'frames.c',
  'patterns.c', 'pipeline.c', 'worker_pool.c')
