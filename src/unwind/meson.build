profile_sources += files('arch.c', 'arm64.c', 'chain.c', 'code.c', 'expression.c', 'infer.c', 'row.c', 'rule.c',
  'unwinder.c', 'walk.c', 'x86_64.c', 'x86_64_decode.c')
