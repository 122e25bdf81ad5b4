core_headers += files('../../include/ringside/ring.h')
core_sources += files('aux.c', 'drain.c', 'exports.c', 'ring.c', 'snapshot.c')
