core_headers += files('../../include/ringside/event_name.h')
core_sources += files(
  'add.c',
  'attr_name.c',
  'common_terms.c',
  'folder.c',
  'generic.c',
  'list.c',
  'modifiers.c',
  'parser.c',
  'pmu.c',
  'probe.c',
  'resolve.c',
  'syntax.c',
  'terms.c',
  'tracefs.c',
  'tracer.c',
  'unknown.c',
)
