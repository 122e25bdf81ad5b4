tool_sources += files('commands.c', 'heap.c', 'info.c', 'input.c', 'progress.c', 'report.c', 'script.c', 'show.c', 'terminal.c')
