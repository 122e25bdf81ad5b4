tool_sources += files('children.c', 'record.c', 'record_options.c', 'signals.c', 'target.c', 'target_options.c')
