profile_sources += files('arch.c', 'arm64.c', 'chain.c', 'climb.c', 'code.c', 'expression.c', 'frame_pointers.c',
  'infer.c', 'row.c', 'rule.c', 'unwinder.c', 'walk.c', 'x86_64.c', 'x86_64_decode.c')
