unit_tests += {'runtime_cpython': {'sources': files('test_cpython.c') + fault_sources, 'link_args': fault_link_args}}
fuzzers += {'cpython': {'sources': files('fuzz_cpython.c')}}
