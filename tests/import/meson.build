unit_tests += {
  'import_faults': {'sources': files('test_faults.c') + fault_sources + loaded_sources, 'link_args': fault_link_args},
}
# One program, which tells the formats apart; each has seeds of its own.
foreach format : ['folded', 'pprof']
  fuzzers += {'import_' + format: {'sources': files('fuzz_import.c', '../output/render.c') + loaded_sources}}
endforeach
