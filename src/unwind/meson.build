profile_sources += files('arch.c', 'arm64.c', 'call_graph.c', 'chain.c', 'climb.c', 'code.c', 'expression.c',
  'frame_pointers.c', 'go.c', 'infer.c', 'joiner.c', 'live.c', 'row.c', 'rule.c', 'search.c', 'stepper.c', 'unwinder.c',
  'walk.c', 'x86_64.c', 'x86_64_decode.c')
