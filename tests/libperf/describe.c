/* SPDX-License-Identifier: MIT */
/* Prints what the library makes of each CPU list on the command line, so that two libraries can be compared. */
#include <stdio.h>

#include <perf/cpumap.h>

int main(int argc, char **argv)
{
    libperf_init(NULL);
    for (int i = 1; i < argc; i++) {
        struct perf_cpu_map *map = perf_cpu_map__new(argv[i]);
        struct perf_cpu cpu;
        unsigned int index;
        printf("empty %d%d%d%d min %d max %d:", perf_cpu_map__is_empty(map), perf_cpu_map__has_any_cpu(map),
               perf_cpu_map__has_any_cpu_or_is_empty(map), perf_cpu_map__is_any_cpu_or_is_empty(map),
               perf_cpu_map__min(map).cpu, perf_cpu_map__max(map).cpu);
        perf_cpu_map__for_each_cpu (cpu, index, map)
            printf(" %d/%d", cpu.cpu, perf_cpu_map__has(map, cpu));
        printf("\n");
        perf_cpu_map__put(map);
    }
    return 0;
}
