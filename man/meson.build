# Nothing is written twice: the commands' pages and the completion scripts come from the tool's own tables, and the
# other pages from docs/.
if get_option('profile') and meson.can_run_host_binaries()
  custom_target(output: 'ringside.1', command: [ringside, 'help', '--manual'], capture: true,
    install: true, install_dir: get_option('mandir') / 'man1')
  foreach name : ['annotate', 'diff', 'doctor', 'explain', 'export', 'flight', 'info', 'latency', 'list', 'merge', 'record',
    'c2c', 'processes', 'report', 'script', 'snapshot', 'stat', 'top', 'view']
    custom_target(output: 'ringside-@0@.1'.format(name), command: [ringside, 'help', '--manual', name], capture: true,
      install: true, install_dir: get_option('mandir') / 'man1')
  endforeach
  custom_target(output: 'ringside', command: [ringside, 'help', '--completion', 'bash'], capture: true,
    install: true, install_dir: get_option('datadir') / 'bash-completion/completions')
  custom_target(output: '_ringside', command: [ringside, 'help', '--completion', 'zsh'], capture: true,
    install: true, install_dir: get_option('datadir') / 'zsh/site-functions')
endif

pages = [
  ['questions.md', 'ringside-questions', '7', 'from a question to the command that answers it'],
  ['library.md', 'libringside', '3', 'Linux perf events, counters and ring buffers'],
  ['reading-api.md', 'libringside-profile', '3', 'read, resolve and write perf.data'],
  ['libperf.md', 'ringside-libperf', '7', 'the replacement for libperf'],
  ['hardware.md', 'ringside-hardware', '7', 'branches, memory accesses and cache lines'],
  ['from-perf.md', 'ringside-from-perf', '7', 'what differs from perf and libperf'],
  ['flight.md', 'ringside-flight', '7', 'the flight recorder, its triggers and its C interface'],
  ['heap.md', 'ringside-heap', '7', 'sampling allocations, and finding what keeps growing'],
  ['diff.md', 'ringside-diff', '7', 'comparing recordings, and a gate for CI'],
  ['inputs.md', 'ringside-inputs', '7', 'folded stacks and pprof as inputs'],
  ['fleet.md', 'ringside-fleet', '7', 'profiles of many hosts as Parquet tables, and their queries'],
  ['events.md', 'ringside-events', '7', 'event names'],
  ['file-format.md', 'ringside-file-format', '7', 'what ringside reads and writes'],
]
if find_program('lowdown', required: false, native: true).found()
  foreach page : pages
    custom_target(input: '../docs' / page[0], output: '@0@.@1@'.format(page[1], page[2]), capture: true,
      command: [find_program('from-markdown'), '@INPUT@', page[1], page[2], page[3], meson.project_version()],
      install: true, install_dir: get_option('mandir') / 'man' + page[2])
  endforeach
endif
