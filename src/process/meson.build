profile_sources += files(
  'machine.c',
  'space.c',
  'thread.c',
)
