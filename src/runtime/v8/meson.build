profile_sources += files('builtins.c', 'code.c', 'exits.c', 'frames.c', 'function.c', 'heap.c', 'layout.c', 'leaf.c',
                         'library.c', 'place.c', 'positions.c', 'script.c', 'step.c', 'text.c', 'v8.c')
