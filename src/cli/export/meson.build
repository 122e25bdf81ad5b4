tool_sources += files('browser.c', 'convert.c', 'export.c', 'job.c', 'view.c')
