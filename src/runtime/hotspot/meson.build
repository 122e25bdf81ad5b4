profile_sources += files('code_cache.c', 'frames.c', 'hotspot.c', 'interpreter.c', 'methods.c', 'scopes.c', 'sites.c',
  'threads.c', 'vm.c', 'x86_64.c')
