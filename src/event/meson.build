core_headers += files(
  '../../include/ringside/event.h',
  '../../include/ringside/ringside.h',
  '../../include/ringside/targets.h',
)
core_sources += files()
