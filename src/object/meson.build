profile_sources += files('debuginfod.c', 'elf_file.c', 'files.c', 'frame_table.c', 'frames.c', 'identity.c',
  'jit_files.c', 'jit_trust.c', 'kallsyms.c', 'lines.c', 'live.c', 'naming.c', 'pid_reuse.c', 'registry.c',
  'safe_open.c', 'search.c', 'section.c')
