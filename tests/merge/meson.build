unit_tests += {
  'merge': {
    'sources': files('test_merge.c', '../profile/story.c', '../perfdata/fixture.c') + loaded_sources + fault_sources,
    'link_args': fault_link_args,
  },
}
fuzzers += {'merge': {'sources': files('fuzz_merge.c') + loaded_sources}}
