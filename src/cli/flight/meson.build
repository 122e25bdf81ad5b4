tool_sources += files('flight.c', 'hook.c', 'snapshot.c')
