profile_sources += files('resolver.c', 'vendor.c')
