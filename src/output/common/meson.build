profile_sources += files(
  'breakdown.c', 'call_tree.c', 'classes.c', 'columns.c', 'escape.c', 'findings.c', 'json.c', 'labels.c', 'number.c', 'sink.c',
  'sort_key.c',
)
