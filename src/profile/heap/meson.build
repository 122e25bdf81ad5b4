profile_sources += files('analyser.c', 'growth.c', 'ledger.c', 'live_set.c', 'records.c')
