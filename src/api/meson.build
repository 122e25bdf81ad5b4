profile_sources += files(
  'profile.c', 'profile_export.c', 'profile_lists.c', 'profiler.c', 'recording.c', 'recording_writer.c', 'resolve.c',
)
foreach header : ['profile.h', 'profiler.h', 'recording.h', 'recording_writer.h']
  profile_headers += files('../../include/ringside' / header)
endforeach
