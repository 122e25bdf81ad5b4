profile_sources += files('files.c', 'parquet.c', 'rows.c', 'tables.c')
