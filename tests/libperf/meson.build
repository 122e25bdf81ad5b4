unit_tests += {
  'libperf': {
    'sources': files('test_libperf.c') + fault_sources,
    'dependencies': libperf_internal,
    'link_args': fault_link_args,
  },
  # The test's helpers need libringside's headers, and none of its code.
  'libperf_internal': {
    'sources': files('test_internal.c'),
    'dependencies': [libperf_dep, declare_dependency(include_directories: public_includes)],
  },
}
