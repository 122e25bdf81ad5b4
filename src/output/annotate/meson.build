profile_sources += files('annotation.c', 'choose.c', 'disassembler.c', 'instructions.c', 'json.c', 'source.c', 'text.c')
# Only the header: the library is large, and is opened when needed so that other commands start quickly.
profile_libraries += dependency('capstone', include_type: 'system').partial_dependency(compile_args: true, includes: true)
