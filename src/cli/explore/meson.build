tool_sources += files('annotate.c', 'browse.c', 'command_output.c', 'commands.c', 'diff.c', 'live.c', 'merge.c', 'top.c',
  'tui/keys.c', 'tui/render.c', 'tui/screen.c', 'tui/view.c')
tool_libraries += dependency('ncursesw', include_type: 'system')
