profile_sources += files('command_lines.c', 'events.c', 'ids.c', 'kernels.c', 'latency.c', 'merge.c', 'notes.c',
  'places.c', 'profiles.c', 'records.c', 'tracepoints.c')
