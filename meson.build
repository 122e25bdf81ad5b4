project('ringside', 'c', version: '0.2.0', license: 'MIT', meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
pkgconfig = import('pkgconfig')

add_project_arguments('-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', '-DRS_VERSION="@0@"'.format(meson.project_version()),
  '-fvisibility=hidden', '-fno-semantic-interposition', '-fno-strict-aliasing',
  '-Wshadow', '-Wmissing-prototypes', '-Wstrict-prototypes', '-Wundef', '-Wvla', '-Wformat-security',
  '-Wno-missing-field-initializers',
  cc.get_supported_arguments('-Wno-format-truncation'),
  language: 'c')
if not cc.has_header_symbol('unistd.h', 'TEMP_FAILURE_RETRY', args: '-D_GNU_SOURCE')
  add_project_arguments('-include', meson.project_source_root() / 'src/base/retry.h', language: 'c')
endif
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

public_includes = include_directories('include')
internal_includes = include_directories('include', 'src')
threads = dependency('threads')

subdir('src')
if get_option('profile')
  ringside = executable('ringside', tool_sources, dependencies: [profile_internal, tool_libraries], install: true)
endif
subdir('man')
subdir('packaging')
if get_option('profile')
  subdir('fleet')
endif
subdir('examples')
if get_option('tests')
  subdir('tests')
  subdir('bench')
endif
