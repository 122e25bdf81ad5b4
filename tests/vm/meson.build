# These skip outside the guests of scripts/test-vm.
unit_tests += {
  'vm_hotplug': {'sources': files('test_hotplug.c'), 'dependencies': core_internal},
  'vm_kprobes': {'sources': files('test_kprobes.c'), 'dependencies': core_internal},
  # This part of the tool needs only libc, so the guest with a PMU can run it.
  'vm_stat_counters': {
    'sources': files('test_stat_counters.c', '../../src/count/counters_open.c', '../../src/count/counters_read.c',
      '../../src/count/fallback.c', '../../src/count/metrics.c', '../../src/count/rows.c'),
    'dependencies': [core_internal, cc.find_library('m')],
  },
}
