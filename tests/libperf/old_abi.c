/* SPDX-License-Identifier: MIT */
/* A program as Linux 6.1 and 6.12 declare the interface: struct perf_cpu holds an int. Exits with the failed step. */
#include <stdbool.h>
#include <stdio.h>

struct perf_cpu {
    int cpu;
};
struct perf_cpu_map;

struct perf_cpu_map *perf_cpu_map__new(const char *list);
struct perf_cpu_map *perf_cpu_map__dummy_new(void);
struct perf_cpu_map *perf_cpu_map__default_new(void);
struct perf_cpu_map *perf_cpu_map__read(FILE *file);
void perf_cpu_map__put(struct perf_cpu_map *map);
int perf_cpu_map__nr(const struct perf_cpu_map *map);
bool perf_cpu_map__empty(const struct perf_cpu_map *map);
struct perf_cpu perf_cpu_map__cpu(const struct perf_cpu_map *map, int index);
struct perf_cpu perf_cpu_map__min(const struct perf_cpu_map *map);
struct perf_cpu perf_cpu_map__max(const struct perf_cpu_map *map);
bool perf_cpu_map__has(const struct perf_cpu_map *map, struct perf_cpu cpu);

int main(void)
{
    struct perf_cpu_map *any = perf_cpu_map__dummy_new(), *all = perf_cpu_map__default_new();
    struct perf_cpu_map *some = perf_cpu_map__read(stdin);
    const bool steps[] = {
        perf_cpu_map__cpu(any, 0).cpu == -1,
        perf_cpu_map__max(any).cpu == -1 && perf_cpu_map__min(any).cpu == -1,
        perf_cpu_map__has(any, (struct perf_cpu){-1}) && perf_cpu_map__empty(any),
        perf_cpu_map__nr(all) >= 1 && !perf_cpu_map__empty(all),
        perf_cpu_map__min(some).cpu == 2 && perf_cpu_map__max(some).cpu == 300,
        perf_cpu_map__has(some, (struct perf_cpu){300}) && !perf_cpu_map__has(some, (struct perf_cpu){44}),
        perf_cpu_map__cpu(some, 2).cpu == -1 && perf_cpu_map__cpu(some, -1).cpu == -1,
    };
    perf_cpu_map__put(any);
    perf_cpu_map__put(all);
    perf_cpu_map__put(some);
    for (int i = 0; i < (int)(sizeof steps / sizeof *steps); i++)
        if (!steps[i])
            return i + 1;
    return 0;
}
