unit_tests += {
  'containers': {'sources': files('containers.c'), 'dependencies': core_internal},
  'bytes': {'sources': files('bytes.c'), 'dependencies': core_internal},
  'proc': {'sources': files('proc.c'), 'dependencies': core_internal},
  'quantities': {'sources': files('quantities.c'), 'dependencies': core_internal},
}
