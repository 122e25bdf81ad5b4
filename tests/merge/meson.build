fuzzers += {'merge': {'sources': files('fuzz_merge.c') + loaded_sources}}
