profile_sources += files('chain.c')
