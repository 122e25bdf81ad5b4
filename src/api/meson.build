profile_sources += files('recording.c', 'recording_writer.c', 'resolve.c')
profile_headers += files('../../include/ringside/recording.h', '../../include/ringside/recording_writer.h')
