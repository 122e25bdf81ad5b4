profile_sources += files('diff.c', 'flame.c', 'stable_names.c', 'table.c')
