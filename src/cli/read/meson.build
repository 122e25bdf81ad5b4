tool_sources += files('annotate.c', 'diff.c', 'heap.c', 'info.c', 'input.c', 'merge.c', 'progress.c', 'report.c',
  'script.c', 'show.c', 'terminal.c')
