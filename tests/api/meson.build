unit_tests += {
  'profile_api': {'sources': files('test_profile.c') + fault_sources, 'link_args': fault_link_args, 'threaded': true},
}
