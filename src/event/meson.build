core_headers += files(
  '../../include/ringside/event.h',
  '../../include/ringside/ringside.h',
  '../../include/ringside/targets.h',
)
core_sources += files(
  'count.c',
  'cpus.c',
  'event.c',
  'grid.c',
  'list.c',
  'list_hotplug.c',
  'list_map.c',
  'list_open.c',
  'list_poll.c',
  'refusal.c',
  'release.c',
  'system.c',
  'threads.c',
  'trial.c',
  'user_read.c',
)
