unit_tests += {
  'event_names': {'sources': files('machines.c', 'test_event_names.c'), 'dependencies': core_internal},
  'event_name_faults': {
    'sources': files('machines.c', 'test_event_name_faults.c') + fault_sources,
    'dependencies': core_internal,
    'link_args': fault_link_args,
  },
}
fuzzers += {'event_names': {'sources': files('fuzz_event_names.c', 'machines.c'), 'dependencies': core_internal}}
