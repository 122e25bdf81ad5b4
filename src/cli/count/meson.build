tool_sources += files('commands.c', 'doctor.c', 'list.c', 'stat.c', 'stat_run.c')
