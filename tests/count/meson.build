unit_tests += {
  'count_faults': {'sources': files('test_count_faults.c') + fault_sources, 'link_args': fault_link_args},
  'doctor': {'sources': files('test_doctor.c')},
  'marker_operands': {'sources': files('test_marker_operands.c')},
  'stat_rows': {'sources': files('test_stat_rows.c', '../eventname/machines.c')},
}
fuzzers += {'marker_notes': {'sources': files('fuzz_marker_notes.c')}}
