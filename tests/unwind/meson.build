fuzzers += {
  'call_frames': {'sources': files('fuzz_call_frames.c')},
  'machine_code': {'sources': files('fuzz_machine_code.c')},
}

# Run by tests/tool/test_unwind_steps.py.
executable('step_check', 'step_check.c', 'libdw_oracle.c', 'tracee_arm64.c', 'tracee_native.c',
  include_directories: test_includes, dependencies: [default_library, dependency('libdw')])
