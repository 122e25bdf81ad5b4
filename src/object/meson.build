profile_sources += files('frame_table.c')
