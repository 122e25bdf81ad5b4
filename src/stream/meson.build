profile_sources += files(
  'batcher.c',
  'chunk.c',
  'counters.c',
  'deferred.c',
  'file_source.c',
  'order.c',
  'queue.c',
  'spill.c',
)
