profile_sources += files(
  'cgroup.c', 'channel.c', 'control.c', 'cpu_meter.c', 'describe.c', 'describe_kernel.c', 'describe_sleepers.c',
  'describe_tasks.c', 'drain.c', 'file.c', 'launch.c', 'limiter.c', 'load.c', 'mapping_gaps.c', 'plan.c',
  'plan_fallback.c', 'plan_size.c', 'procfs.c', 'recorder.c', 'repairs.c', 'retention.c', 'session.c',
  'session_account.c', 'session_attach.c', 'session_overwrite.c', 'session_watch.c', 'stack_holes.c', 'stage.c',
  'steal.c', 'target.c', 'trace.c', 'tree.c',
)
