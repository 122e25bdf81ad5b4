profile_sources += files('events.c', 'ids.c', 'kernels.c', 'merge.c', 'notes.c', 'places.c', 'records.c', 'tracepoints.c')
