executable('drain', 'drain.c', include_directories: libperf_includes,
  dependencies: [core_dep, cc.find_library('dl', required: false)])
