unit_tests += {'event_names': {'sources': files('machines.c', 'test_event_names.c'), 'dependencies': core_internal}}
fuzzers += {'event_names': {'sources': files('fuzz_event_names.c', 'machines.c'), 'dependencies': core_internal}}
