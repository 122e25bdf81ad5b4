tool_sources += files('commands.c', 'diff.c', 'merge.c')
