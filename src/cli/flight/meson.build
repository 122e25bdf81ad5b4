tool_sources += files('commands.c', 'flight.c', 'hook.c', 'snapshot.c')
