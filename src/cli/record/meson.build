tool_sources += files('commands.c')
