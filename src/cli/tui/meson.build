tool_sources += files('browse.c', 'keys.c', 'render.c', 'screen.c', 'view.c')
tool_libraries += dependency('ncursesw', include_type: 'system')
