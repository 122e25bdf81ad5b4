unit_tests += {
  'annotate_faults': {
    'sources': files('annotate_faults.c', '../profile/story.c', '../perfdata/fixture.c', '../symbol/world.c') +
      loaded_sources + fault_sources,
    'link_args': fault_link_args,
  },
  'disassembler': {'sources': files('disassembler.c')},
}
