unit_tests += {'symbol_tables': {'sources': files('test_tables.c')}}
foreach name : ['kernel', 'files', 'jit', 'section']
  unit_tests += {'symbol_' + name: {'sources': files('test_@0@.c'.format(name), 'world.c') + fault_sources,
    'link_args': [fault_link_args, '-Wl,--build-id'], 'threaded': name != 'kernel'}}
endforeach
unit_tests += {'symbol_go': {'sources': files('test_go.c') + fault_sources, 'link_args': fault_link_args}}
fuzzers += {
  'kallsyms': {'sources': files('fuzz_kallsyms.c')},
  'perf_map': {'sources': files('fuzz_perf_map.c')},
  'jitdump': {'sources': files('fuzz_jitdump.c')},
  'names_section': {'sources': files('fuzz_names_section.c')},
  'elf': {'sources': files('fuzz_elf.c')},
  'go': {'sources': files('fuzz_go.c')},
  'zip': {'sources': files('fuzz_zip.c')},
}
# tests/tool/test_names_layouts.py runs this.
executable('symbolize', 'symbolize.c', dependencies: profile_internal)
