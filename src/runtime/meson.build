profile_sources += files('chain.c', 'code_map.c', 'deep.c', 'exports.c', 'instance.c', 'list.c', 'processes.c')
subdir('cpython')
subdir('hotspot')
subdir('v8')
