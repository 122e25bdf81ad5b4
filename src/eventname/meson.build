core_headers += files('../../include/ringside/event_name.h')
