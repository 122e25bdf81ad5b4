tool_sources += files('annotate.c', 'diff.c', 'explain.c', 'info.c', 'input.c', 'latency.c', 'merge.c', 'progress.c',
  'report.c', 'script.c', 'show.c', 'terminal.c')
tool_sources += files('c2c.c', 'processes.c')
