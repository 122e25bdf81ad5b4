core_headers += files('../../include/ringside/ring.h')
core_sources += files()
