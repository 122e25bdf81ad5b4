profile_sources += files(
  'kinds.c',
  'table.c',
  'waits.c',
)
