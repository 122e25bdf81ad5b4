tool_sources += files('record.c', 'record_options.c', 'signals.c', 'target.c', 'target_options.c')
