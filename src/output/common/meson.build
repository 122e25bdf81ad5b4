profile_sources += files('columns.c', 'escape.c', 'json.c', 'number.c', 'sink.c')
