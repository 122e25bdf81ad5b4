unit_tests += {
  'space': {'sources': files('space.c')},
  'process_state': {'sources': files('process_state.c', 'story.c'), 'threaded': true},
  'analysis': {'sources': files('analysis.c', 'story.c'), 'threaded': true},
  'wall': {'sources': files('wall.c', 'story.c')},
}
