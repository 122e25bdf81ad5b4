# It runs inside other people's programs, so it is built the same way whatever the rest is: optimized, with no sanitizer.
sampler_dir = get_option('prefix') / get_option('libdir') / 'ringside'
sampler = shared_module('ringside-heap',
  files('choice.c', 'derived.c', 'malloc.c', 'message.c', 'mmap.c', 'operators.c', 'python.c', 'sampled.c', 'start.c',
    '../runtime/cpython/versions.c'),
  include_directories: internal_includes, dependencies: [threads, cc.find_library('dl', required: false)],
  c_args: ['-O2', '-fno-builtin', '-fno-sanitize=all', '-fasynchronous-unwind-tables', '-fno-plt'],
  # operators.c writes to the symbol table, which must then share no page with code.
  link_args: ['-fno-sanitize=all', '-Wl,-z,now', '-Wl,-z,nodelete', '-Wl,-z,separate-code'],
  override_options: ['b_sanitize=none', 'b_lto=false'], install: true, install_dir: sampler_dir)

# The tool carries a copy, for when it is all that was copied to a machine.
sampler_image = custom_target('sampler-image', input: sampler, output: 'sampler_image.inc',
  command: ['sh', '-c', 'od -A n -v -t u1 "$0" | sed "s/[0-9][0-9]*/&,/g"', '@INPUT@'], capture: true)
sampler_includes = include_directories('.')
