unit_tests += {}
