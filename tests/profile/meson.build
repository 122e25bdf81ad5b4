unit_tests += {
  'space': {'sources': files('space.c')},
  'process_state': {'sources': files('process_state.c', 'story.c'), 'threaded': true},
  'analyser': {'sources': files('analyser.c', 'story.c')},
  'analysis': {'sources': files('analysis.c', 'story.c'), 'threaded': true},
  'explain': {'sources': files('explain.c', 'schedule.c', 'story.c') + fault_sources, 'link_args': fault_link_args},
  'profile_faults': {'sources': files('faults.c', 'story.c') + fault_sources, 'link_args': fault_link_args},
  'hardware': {'sources': files('hardware.c', 'story.c') + fault_sources, 'link_args': fault_link_args},
  'heap': {'sources': files('heap.c')},
  'wall': {'sources': files('wall.c', 'story.c')},
  'workers': {'sources': files('workers.c'), 'threaded': true},
}
fuzzers += {'filter': {'sources': files('fuzz_filter.c')}}
fuzzers += {'latency_sections': {'sources': files('fuzz_latency_sections.c')}}
fuzzers += {'variables': {'sources': files('fuzz_variables.c')}}
fuzzers += {'heap_ledger': {
  'sources': files('fuzz_heap_ledger.c'),
  'link_args': '-Wl,--wrap=rs_session_python,--wrap=rs_cpython_observer_codes,--wrap=rs_resident_channel_watch',
}}
