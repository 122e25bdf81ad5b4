unit_tests += {
  'disassembler': {'sources': files('disassembler.c')},
}
