profile_sources += files()
