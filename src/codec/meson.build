core_headers += files('../../include/ringside/record.h')
core_sources += files('encode.c', 'layout.c', 'record.c', 'sample.c', 'values.c')
