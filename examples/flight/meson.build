examples += {'deadline': {'sources': files('deadline.c'), 'dependencies': profile_dep,
  'args': [meson.current_build_dir() / 'snapshots']}}
