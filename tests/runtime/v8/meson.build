unit_tests += {'v8_heap': {'sources': files('test_heap.c', 'image.c')}}
fuzzers += {'v8_heap': {'sources': files('fuzz_heap.c', 'image.c')}}
fuzzers += {'v8_tables': {'sources': files('fuzz_tables.c', 'image.c')}}
