unit_tests += {
  'capture_control': {'sources': files('test_control.c')},
  'capture_describe': {'sources': files('test_describe.c')},
  'capture_faults': {'sources': files('test_faults.c') + fault_sources, 'link_args': fault_link_args},
  'command_log': {'sources': files('test_command_log.c')},
  'capture_plan': {'sources': files('test_plan.c')},
  'capture_steal': {'sources': files('test_steal.c')},
  'capture_session': {'sources': files('test_session.c'), 'threaded': true},
}
fuzzers += {'record_control': {'sources': files('fuzz_control.c')}}
