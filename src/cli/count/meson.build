tool_sources += files('doctor.c', 'list.c', 'stat.c', 'stat_run.c')
