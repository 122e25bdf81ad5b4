profile_sources += files('folded.c', 'import.c', 'pprof.c', 'select.c', 'stacks.c', 'unpack.c')
