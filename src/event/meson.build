core_headers += files(
  '../../include/ringside/event.h',
  '../../include/ringside/ringside.h',
  '../../include/ringside/targets.h',
)
core_sources += files(
  'attachment.c',
  'count.c',
  'cpus.c',
  'event.c',
  'grid.c',
  'list.c',
  'refusal.c',
  'release.c',
  'ring_table.c',
  'system.c',
  'threads.c',
  'trial.c',
  'user_read.c',
)
