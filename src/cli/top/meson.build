tool_sources += files('command_output.c', 'live.c', 'top.c')
