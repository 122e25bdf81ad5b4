/* SPDX-License-Identifier: MIT */
/* Runs the named part of libperf's own suite. Its own main stops at the first part that fails, as one does with no PMU.
 */
#include <string.h>

int tests_failed, tests_verbose;

int test_cpumap(int argc, char **argv);
int test_threadmap(int argc, char **argv);
int test_evlist(int argc, char **argv);
int test_evsel(int argc, char **argv);

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        int (*run)(int argc, char **argv);
    } parts[] = {
        {"cpumap", test_cpumap}, {"threadmap", test_threadmap}, {"evlist", test_evlist}, {"evsel", test_evsel}};
    for (size_t i = 0; argc == 2 && i < sizeof parts / sizeof *parts; i++)
        if (strcmp(argv[1], parts[i].name) == 0)
            return parts[i].run(1, argv) != 0;
    return 2;
}
