profile_sources += files('chain.c', 'exports.c', 'instance.c', 'list.c', 'processes.c')
subdir('cpython')
subdir('v8')
