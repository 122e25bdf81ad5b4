profile_sources += files(
  'advice.c', 'breakdown.c', 'call_tree.c', 'classes.c', 'columns.c', 'escape.c', 'findings.c', 'folded_tree.c', 'json.c', 'labels.c', 'number.c', 'sink.c',
  'sort_key.c',
)
