profile_sources += files('cache_lines.c', 'cache_lines_json.c', 'cache_lines_text.c', 'field_keys.c')
