profile_sources += files(
  'classic.c', 'gist.c', 'graph.c', 'header_text.c', 'info.c', 'outline.c', 'overview.c', 'report.c', 'report_json.c', 'style.c',
  'summary.c', 'table.c',
)

subdir('script')
profile_sources += files('explain.c', 'latency.c', 'processes.c', 'stack_text.c')
profile_sources += files('heap_summary.c')
