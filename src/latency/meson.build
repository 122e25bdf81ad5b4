profile_sources += files(
  'futexes.c',
  'kinds.c',
  'lives.c',
  'lock_names.c',
  'locks.c',
  'path.c',
  'quota.c',
  'runnable.c',
  'shares.c',
  'table.c',
  'throttling.c',
  'waits.c',
)
