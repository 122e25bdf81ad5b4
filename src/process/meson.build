profile_sources += files(
  'machine.c',
  'moved_text.c',
  'space.c',
  'thread.c',
  'unmapped.c',
)
