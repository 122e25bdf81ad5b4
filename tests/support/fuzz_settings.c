/* SPDX-License-Identifier: MIT */
/* Linked into every fuzzer. */

/* A run frees a few MiB at most. With the usual 256 held back, every page is a fresh one and fork() takes 30 ms. */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "quarantine_size_mb=16";
}

/* Its parser leaks on formats that it rejects. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:libtraceevent.so\n";
}
