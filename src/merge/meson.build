profile_sources += files('events.c', 'ids.c', 'kernels.c', 'merge.c', 'notes.c', 'places.c', 'profiles.c',
  'records.c', 'tracepoints.c')
