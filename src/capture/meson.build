profile_sources += files('launch.c')
