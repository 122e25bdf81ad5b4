unit_tests += {
  'hotspot': {'sources': files('test_hotspot.c', 'fake_jvm.c') + fault_sources, 'link_args': fault_link_args},
}
fuzzers += {'hotspot': {'sources': files('fuzz_hotspot.c', 'fake_jvm.c')}}
