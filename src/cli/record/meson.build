tool_sources += files('children.c', 'record.c', 'record_options.c', 'sampler.c', 'signals.c',
  'target.c', 'target_options.c')
tool_sources += sampler_image
tool_libraries += declare_dependency(include_directories: sampler_includes,
  compile_args: '-DRS_SAMPLER_FOLDER="@0@"'.format(sampler_dir))
