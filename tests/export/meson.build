unit_tests += {
  'export': {
    'sources': files('export.c', 'sketch.c'),
    'link_args': ['-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc'],
  },
}
