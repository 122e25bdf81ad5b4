core_headers += files('../../include/ringside/record.h')
core_sources += files()
