unit_tests += {
  'flight_api': {'sources': files('test_api.c') + fault_sources, 'link_args': fault_link_args, 'threaded': true},
  'flight_history': {'sources': files('test_history.c')},
  'flight_triggers': {'sources': files('test_triggers.c')},
}

fuzzers += {
  'flight_control': {'sources': files('fuzz_control.c')},
  'flight_trigger': {'sources': files('fuzz_trigger.c')},
}
