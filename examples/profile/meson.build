small_recording = meson.project_source_root() / 'tests/perfdata/seeds/recording/file'
foreach name, arguments : {
  'keep_command': ['worker', small_recording, '/dev/null'],
  'print_stacks': [small_recording],
  'profile_myself': [],
  'record_command': ['/dev/null', 'true'],
}
  examples += {name: {'sources': files(name + '.c'), 'dependencies': profile_dep, 'args': arguments}}
endforeach
