unit_tests += {
  'symbol_tables': {'sources': files('tables_test.c')},
  'symbol_kernel': {'sources': files('kernel_test.c', 'world.c')},
  'symbol_files': {'sources': files('files_test.c', 'world.c'), 'threaded': true},
  'symbol_jit': {'sources': files('jit_test.c', 'world.c'), 'threaded': true},
  'symbol_section': {'sources': files('section_test.c', 'world.c'), 'threaded': true,
    'link_args': ['-Wl,--build-id,--wrap=malloc,--wrap=calloc,--wrap=realloc']},
}
fuzzers += {
  'kallsyms': {'sources': files('fuzz_kallsyms.c')},
  'perf_map': {'sources': files('fuzz_perf_map.c')},
  'jitdump': {'sources': files('fuzz_jitdump.c')},
  'names_section': {'sources': files('fuzz_names_section.c')},
  'elf': {'sources': files('fuzz_elf.c')},
}
# tests/tool/test_names_layouts.py runs this.
executable('symbolize', 'symbolize.c', dependencies: profile_internal)
