# Each folder adds its files to these lists. scripts/check-layers holds the order in which folders may use each other.
core_sources = []
core_headers = []
profile_sources = []
profile_headers = []
tool_sources = []

custom_target('layers', output: 'layers.checked', capture: true, build_by_default: true, build_always_stale: true,
  command: [find_program('../scripts/check-layers')])

subdir('base')
subdir('codec')
subdir('ring')
subdir('event')
subdir('eventname')

# Outside /usr the loader would need ldconfig or LD_LIBRARY_PATH, so programs are told where the libraries are.
needs_rpath = get_option('prefix') != '/usr'

base_archive = static_library('base', base_sources, include_directories: internal_includes)
core_archive = static_library('ringside', core_sources, link_whole: base_archive,
  include_directories: internal_includes, install: true)
libringside = shared_library('ringside', link_whole: core_archive, version: meson.project_version(), install: true,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'libringside.map', link_depends: 'libringside.map')
install_headers(core_headers, subdir: 'ringside')
pkgconfig.generate(libringside, description: 'Linux perf events, counters and ring buffers',
  libraries: needs_rpath ? ['-Wl,-rpath,${libdir}'] : [])

# The *_dep objects give what a user gets; the *_internal ones reach hidden symbols, for the tool and the tests.
core_dep = declare_dependency(link_with: libringside, include_directories: public_includes)
core_internal = declare_dependency(link_with: core_archive, include_directories: internal_includes,
  dependencies: threads)

subdir('libperf')

if not get_option('profile')
  subdir_done()
endif

profile_libraries = [
  threads,
  cc.find_library('m'),
  cc.find_library('dl', required: false),
  cc.find_library('iberty', static: true),
  dependency('libdw').partial_dependency(compile_args: true, includes: true), # for dwarf.h alone
  dependency('libelf'),
  dependency('liblzma'),
  dependency('libtraceevent', include_type: 'system'),
  dependency('libzstd'),
  dependency('zlib'),
]
tool_libraries = []

subdir('sampler')
subdir('perfdata')
subdir('stream')
subdir('object')
subdir('process')
subdir('unwind')
subdir('symbol')
subdir('runtime')
subdir('pipeline')
subdir('profile')
subdir('profile/hardware')
subdir('latency')
subdir('count')
subdir('capture')
subdir('flight')
subdir('merge')
subdir('output')
subdir('api')

profile_archive = static_library('profile', profile_sources, include_directories: internal_includes,
  dependencies: profile_libraries)
# libringside's hidden helpers are linked in a second time; its public functions come from the shared library.
libringside_profile = shared_library('ringside-profile', link_whole: profile_archive,
  link_with: [libringside, core_archive], dependencies: profile_libraries, version: meson.project_version(),
  # With nodelete, dlclose leaves the code that a recorder's threads run.
  link_args: ['-Wl,--exclude-libs,libringside.a:libiberty.a', '-Wl,-z,nodelete',
    '-Wl,--version-script=' + meson.current_source_dir() / 'libringside-profile.map'],
  link_depends: 'libringside-profile.map', install: true, install_rpath: needs_rpath ? '$ORIGIN' : '')
static_library('ringside-profile', link_whole: profile_archive, install: true)
install_headers(profile_headers, subdir: 'ringside')
pkgconfig.generate(name: 'ringside-profile', description: 'Record, read and resolve perf.data',
  libraries: ['-L${libdir}', '-lringside-profile'], requires: 'ringside',
  # Flags, not packages, so that only a static link needs their development files.
  libraries_private: ['-lelf', '-llzma', '-ltraceevent', '-lzstd', '-lz', '-liberty', '-lm', '-ldl', '-pthread'])

profile_dep = declare_dependency(link_with: libringside_profile, dependencies: core_dep)
profile_internal = declare_dependency(link_with: profile_archive, dependencies: [core_internal, profile_libraries])

subdir('cli')
