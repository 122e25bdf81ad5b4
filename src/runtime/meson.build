profile_sources += files('chain.c', 'deep.c', 'exports.c', 'instance.c', 'list.c', 'processes.c')
subdir('cpython')
subdir('hotspot')
subdir('v8')
