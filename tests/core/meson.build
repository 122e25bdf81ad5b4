core_tests = {
  'count': {},
  'hardware': {'link_args': '-Wl,--wrap=read'},
  'hotplug': {'more': fault_sources, 'link_args': [fault_link_args, '-Wl,--wrap=stat' + large_file]},
  'list': {'more': fault_sources, 'link_args': fault_link_args},
  'list_rings': {},
  'record': {},
  'ring': {'threaded': true},
  'snapshot': {'threaded': true, 'link_args': ['-Wl,--wrap=ioctl', '-Wl,--wrap=syscall']},
  'targets': {},
}
foreach name, unit : core_tests
  sources = files('test_' + name + '.c') + unit.get('more', [])
  unit_tests += {'core_' + name: unit + {'sources': sources, 'dependencies': core_internal}}
endforeach

fuzzers += {
  'cpu_list': {'sources': files('fuzz_cpu_list.c'), 'dependencies': core_internal},
  'records': {'sources': files('fuzz_records.c'), 'dependencies': core_internal},
}
