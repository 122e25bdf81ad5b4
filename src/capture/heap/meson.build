profile_sources += files('checks.c', 'heap.c', 'resident.c')
