profile_sources += files('binary.c', 'demangle.c', 'elf_symbols.c', 'embedded.c', 'find_function.c', 'go.c', 'jit.c',
  'jit_code.c', 'jit_compact.c', 'jit_history.c', 'jitdump.c', 'kallsyms_cache.c', 'kallsyms_tables.c', 'kernel.c',
  'names_read.c', 'names_section.c', 'names_write.c', 'perf_map.c', 'plain_name.c', 'plt.c', 'ranges.c',
  'runtime_frames.c', 'sources.c', 'symbolizer.c', 'table.c', 'variables.c')
profile_sources += files('dwarf/coverage.c', 'dwarf/dwarf.c', 'dwarf/entry.c', 'dwarf/lines.c', 'dwarf/scopes.c',
  'dwarf/split.c', 'dwarf/unit.c')
