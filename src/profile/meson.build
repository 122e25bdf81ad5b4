profile_sources += files(
  'analysers.c',
  'analysis.c',
  'code.c',
  'core_kinds.c',
  'counting.c',
  'dropped.c',
  'gaps.c',
  'label_sets.c',
  'loaded.c',
  'locations.c',
  'naming.c',
  'parts.c',
  'processes.c',
  'profile.c',
  'roles.c',
  'stack_tree.c',
  'stacks.c',
  'syscalls.c',
  'tables.c',
  'totals.c',
  'wait_cause.c',
  'wakings.c',
  'wall.c',
)

subdir('heap')
subdir('import')
