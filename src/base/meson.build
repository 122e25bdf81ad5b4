core_headers += files('../../include/ringside/error.h')
base_sources = files(
  'arena.c',
  'buffer.c',
  'cursor.c',
  'error.c',
  'file.c',
  'fork.c',
  'index.c',
  'map.c',
  'new_file.c',
  'parse.c',
  'proc.c',
  'sized.c',
  'string_table.c',
  'system.c',
  'thread.c',
  'vector.c',
)
