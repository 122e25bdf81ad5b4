tool_sources += files('browser.c', 'commands.c', 'convert.c', 'export.c', 'job.c', 'view.c')
