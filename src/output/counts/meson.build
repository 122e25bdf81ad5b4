profile_sources += files('doctor.c', 'list.c', 'stat.c')
