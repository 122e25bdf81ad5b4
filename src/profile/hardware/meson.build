profile_sources += files('accesses.c', 'branches.c', 'cache_lines.c', 'data_place.c', 'data_source.c', 'weighing.c')
