profile_sources += files(
  'choice.c', 'fields.c', 'frames.c', 'hardware_names.c', 'line_start.c', 'print_format.c', 'sample_json.c', 'sample_text.c',
  'script.c', 'side_records.c', 'tracepoints.c',
)
