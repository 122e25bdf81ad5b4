unit_tests += {
  'export': {'sources': files('export.c', 'sketch.c') + fault_sources, 'link_args': fault_link_args},
}
