tool_sources += files('help.c', 'main.c', 'message.c', 'options.c')

subdir('record')
subdir('flight')
subdir('read')
subdir('export')
subdir('explore')
subdir('count')
