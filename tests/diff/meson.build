unit_tests += {'diff_gate': {'sources': files('test_gate.c')}}
