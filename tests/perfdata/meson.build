fixture = files('fixture.c')
unit_tests += {
  'order': {'sources': files('test_order.c') + fixture + fault_sources, 'link_args': fault_link_args},
  'reader': {'sources': files('test_reader.c') + fixture},
  'recording_api': {'sources': files('test_recording_api.c') + fixture + fault_sources, 'link_args': fault_link_args},
  'sample_rewriting': {'sources': files('test_sample_rewriting.c') + fixture},
  'writer': {'sources': files('test_writer.c') + fixture, 'link_args': ['-Wl,--wrap=pwrite64']},
}
fuzzers += {'recording': {'sources': files('fuzz_recording.c')}}
fuzzers += {'command_lines': {'sources': files('fuzz_command_lines.c')}}
