# Installed under ringside/libperf, so that it never overwrites a distribution's libperf.
libperf_libdir = get_option('libdir') / 'ringside/libperf'
libperf_includes = include_directories('../../include/libperf')

libperf_archive = static_library('perf',
  files('core.c', 'cpumap.c', 'evlist.c', 'evlist_mmap.c', 'evsel.c', 'mmap.c', 'threadmap.c'),
  link_whole: core_archive, include_directories: [internal_includes, libperf_includes],
  install: true, install_dir: libperf_libdir)

# With no version, the soname is libperf.so, as libperf's own is.
libperf = shared_library('perf', link_whole: libperf_archive,
  link_args: ['-Wl,--gc-sections', '-Wl,--version-script=' + meson.current_source_dir() / 'libperf.map'],
  link_depends: 'libperf.map', install: true, install_dir: libperf_libdir)
foreach name : ['libperf.so.0', 'libperf.so.0.0.1']
  install_symlink(name, pointing_to: 'libperf.so', install_dir: libperf_libdir)
endforeach

foreach folder : ['perf', 'internal']
  install_subdir('../../include/libperf' / folder, install_dir: get_option('includedir') / 'ringside/libperf')
endforeach
pkgconfig.generate(name: 'libperf', version: '0.0.1', description: 'ringside\'s replacement for libperf',
  subdirs: 'ringside/libperf', install_dir: libperf_libdir / 'pkgconfig',
  libraries: ['-L${prefix}' / libperf_libdir, '-Wl,-rpath,${prefix}' / libperf_libdir, '-lperf'])

libperf_dep = declare_dependency(link_with: libperf, include_directories: libperf_includes)
libperf_internal = declare_dependency(link_with: libperf_archive,
  include_directories: [internal_includes, libperf_includes], dependencies: threads)
