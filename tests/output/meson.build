unit_tests += {
  'output_text': {'sources': files('text.c')},
  'output_sink': {'sources': files('sink.c')},
  'breakdown': {'sources': files('breakdown.c')},
  'output_layouts': {'sources': files('layouts.c', 'render.c', '../profile/story.c'), 'threaded': true},
  'output_faults': {
    'sources': files('faults.c', 'render.c', '../profile/story.c') + fault_sources,
    'link_args': fault_link_args,
  },
}
fuzzers += {
  'output_words': {'sources': files('fuzz_words.c')},
  'output_recording': {'sources': files('fuzz_recording.c', 'render.c') + loaded_sources},
}
