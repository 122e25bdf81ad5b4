profile_sources += files('diff.c', 'flame.c', 'gate.c', 'noise.c', 'stable_names.c', 'table.c')
