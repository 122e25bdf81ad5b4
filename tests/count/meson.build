unit_tests += {
  'doctor': {'sources': files('test_doctor.c')},
  'stat_rows': {'sources': files('test_stat_rows.c', '../eventname/machines.c')},
}
