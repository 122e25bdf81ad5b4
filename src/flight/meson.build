profile_sources += files('api.c', 'breakpoints.c', 'call_sampler.c', 'call_timer.c', 'client.c', 'deaths.c', 'dispatch.c', 'exits.c',
  'folder.c', 'history.c', 'intake.c', 'overwrite.c', 'protocol.c', 'recorder.c', 'replay.c', 'schedule.c',
  'segment.c', 'server.c', 'site.c', 'sleepers.c', 'snapshot.c', 'surroundings.c', 'task_table.c', 'tracee.c',
  'tracer.c', 'tracer_helper.c', 'trigger.c', 'watch_cpu.c', 'watch_crash.c', 'watch_event.c', 'watch_function.c',
  'watch_interval.c', 'watcher.c', 'watchers.c')
profile_sources += files('crash_stack.c', 'fault_log.c', 'raise_sites.c', 'timed_calls.c', 'watchers_tracer.c')
profile_sources += files('marker_site.c', 'watch_marker.c')
profile_headers += files('../../include/ringside/flight.h')
profile_sources += files('old_heap.c', 'oom_kills.c', 'watch_memory.c')
