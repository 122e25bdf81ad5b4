tool_sources += files('completion.c', 'help.c', 'main.c', 'manual.c', 'message.c', 'options.c')

subdir('record')
subdir('flight')
subdir('read')
subdir('export')
subdir('tui')
subdir('top')
subdir('count')
