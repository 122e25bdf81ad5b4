profile_sources += files(
  'access.c',
  'catalog.c',
  'counters_open.c',
  'counters_read.c',
  'doctor.c',
  'metrics.c',
  'plan.c',
  'privileged.c',
  'resolver.c',
  'rows.c',
  'tasks.c',
  'vendor.c',
)
