# Each folder adds 'name': {'sources': files(...), 'dependencies': ..., 'args': [...]}. An example runs as a test, and
# exits with 77 where the kernel cannot run it.
examples = {}
subdir('core')
if get_option('profile')
  subdir('profile')
  subdir('flight')
endif

foreach name, example : examples
  program = executable(name, example['sources'], dependencies: example['dependencies'],
    build_by_default: get_option('tests'))
  test(name, program, args: example.get('args', []), suite: 'examples')
endforeach

foreach folder : get_option('profile') ? ['core', 'fleet', 'flight', 'profile'] : ['core']
  install_subdir(folder, install_dir: get_option('datadir') / 'doc/ringside/examples', exclude_files: 'meson.build')
endforeach
