profile_sources += files(
  'affinity.c', 'code.c', 'cpython.c', 'examine.c', 'interleave.c', 'observer.c', 'pages.c', 'polled.c', 'poller.c',
  'reader.c', 'readings.c', 'rounds.c', 'tap.c', 'task.c', 'threads.c', 'ticker.c', 'versions.c',
)

# libbpf is loaded at run time, so only its headers are needed here.
bpf = get_option('bpf').require(host_machine.cpu_family() in ['x86_64', 'aarch64'])
clang = find_program('clang', required: bpf)
libbpf = dependency('libbpf', version: '>= 1.0', required: bpf)
if clang.found() and libbpf.found()
  multiarch = run_command(cc.cmd_array(), '-print-multiarch', check: false).stdout().strip()
  program = custom_target('cpython-frames', input: 'frames.bpf.c', output: 'cpython_frames.c',
    depfile: 'cpython_frames.c.d',
    command: [find_program('compile-bpf'), '@OUTPUT@', '@INPUT@', clang, '-Wall',
      '-DRS_BPF_FOR_' + host_machine.cpu_family(), '-fdebug-compilation-dir=.', '-I', meson.project_source_root() / 'src',
      '-idirafter', libbpf.get_variable('includedir'), '-idirafter', libbpf.get_variable('includedir') / multiarch,
      '-idirafter', '/usr/include' / multiarch])
  profile_sources += [program, files('bpf.c')]
  profile_libraries += libbpf.partial_dependency(compile_args: true, includes: true)
else
  profile_sources += files('bpf_absent.c')
endif
