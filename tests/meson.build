# Each folder adds 'name': {'sources': files(...)} to these. Optional members: 'dependencies' (in place of the default
# library), 'link_args', and for a unit test 'threaded': true, which also runs it under ThreadSanitizer.
unit_tests = {}
fuzzers = {}

cmocka = dependency('cmocka')
test_includes = include_directories('.')
default_library = get_option('profile') ? profile_internal : core_internal

subdir('support')
subdir('base')
subdir('core')
subdir('libperf')
subdir('eventname')
subdir('vm')
if get_option('profile')
  subdir('perfdata')
  subdir('symbol')
  subdir('unwind')
  subdir('runtime/hotspot')
  subdir('runtime/v8')
  subdir('runtime/cpython')
  subdir('pipeline')
  subdir('profile')
  subdir('count')
  subdir('capture')
  subdir('flight')
  subdir('merge')
  subdir('output')
  subdir('export')
  subdir('import')
  subdir('diff')
  subdir('annotate')
  subdir('api')
endif

threaded_programs = []
foreach name, unit : unit_tests
  program = executable('test_' + name, unit['sources'], include_directories: test_includes,
    dependencies: [unit.get('dependencies', default_library), cmocka], link_args: unit.get('link_args', []))
  threaded = unit.get('threaded', false)
  threaded_programs += threaded ? [program] : []
  # Meson goes by the exit status, since cmocka 1.1 writes a skip as "not ok". scripts/test counts the lines.
  test(name, program, env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'}, timeout: 240,
    suite: threaded ? ['unit', 'threaded'] : ['unit'])
endforeach
if threaded_programs.length() > 0
  alias_target('threaded-tests', threaded_programs)
endif

if get_option('fuzz')
  foreach name, fuzzer : fuzzers
    executable('fuzz_' + name, fuzzer['sources'], 'support/fuzz_settings.c', include_directories: test_includes,
      dependencies: fuzzer.get('dependencies', default_library),
      link_args: ['-fsanitize=fuzzer', fuzzer.get('link_args', [])])
  endforeach
endif
