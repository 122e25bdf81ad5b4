/* SPDX-License-Identifier: MIT */
/*
 * Sorted lists of CPUs, in which -1 means any CPU. A map never changes, so any thread may use it. NULL is the empty
 * map. Each call that returns a map gives the caller a reference, or NULL on failure.
 */
#ifndef RS_LIBPERF_CPUMAP_H
#define RS_LIBPERF_CPUMAP_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <perf/core.h>

LIBPERF_BEGIN_DECLS

struct perf_cpu {
    int16_t cpu;
};

struct perf_cache {
    int cache_lvl;
    int cache;
};

struct perf_cpu_map;

/* From a list such as "0-3,8", without duplicates. "" gives {-1}, and NULL the online CPUs. */
LIBPERF_API struct perf_cpu_map *perf_cpu_map__new(const char *list);
LIBPERF_API struct perf_cpu_map *perf_cpu_map__new_any_cpu(void);
LIBPERF_API struct perf_cpu_map *perf_cpu_map__new_online_cpus(void);
LIBPERF_API struct perf_cpu_map *perf_cpu_map__new_int(int cpu);
/* NULL when the two have nothing in common. */
LIBPERF_API struct perf_cpu_map *perf_cpu_map__intersect(struct perf_cpu_map *a, struct perf_cpu_map *b);
/* Replaces the caller's reference in *map with one to the union. 0, or -ENOMEM and *map is as it was. */
LIBPERF_API int perf_cpu_map__merge(struct perf_cpu_map **map, struct perf_cpu_map *other);
LIBPERF_API struct perf_cpu_map *perf_cpu_map__get(struct perf_cpu_map *map);
LIBPERF_API void perf_cpu_map__put(struct perf_cpu_map *map);

/* 1 for the empty map, which a loop then treats as {-1}. */
LIBPERF_API unsigned int perf_cpu_map__nr(const struct perf_cpu_map *map);
/* These three give -1 when there is no such entry. The minimum is that of the real CPUs. */
LIBPERF_API struct perf_cpu perf_cpu_map__cpu(const struct perf_cpu_map *map, unsigned int index);
LIBPERF_API struct perf_cpu perf_cpu_map__min(const struct perf_cpu_map *map);
LIBPERF_API struct perf_cpu perf_cpu_map__max(const struct perf_cpu_map *map);
LIBPERF_API bool perf_cpu_map__has(const struct perf_cpu_map *map, struct perf_cpu cpu);
LIBPERF_API bool perf_cpu_map__equal(const struct perf_cpu_map *a, const struct perf_cpu_map *b);
LIBPERF_API bool perf_cpu_map__is_empty(const struct perf_cpu_map *map);
LIBPERF_API bool perf_cpu_map__has_any_cpu(const struct perf_cpu_map *map);
LIBPERF_API bool perf_cpu_map__has_any_cpu_or_is_empty(const struct perf_cpu_map *map);
LIBPERF_API bool perf_cpu_map__is_any_cpu_or_is_empty(const struct perf_cpu_map *map);

/* The names of Linux 6.1 for new_any_cpu, new_online_cpus and has_any_cpu_or_is_empty. */
LIBPERF_API struct perf_cpu_map *perf_cpu_map__dummy_new(void);
LIBPERF_API struct perf_cpu_map *perf_cpu_map__default_new(void);
LIBPERF_API bool perf_cpu_map__empty(const struct perf_cpu_map *map);
/* From one line of a file, which stays the caller's. NULL when the line is empty. */
LIBPERF_API struct perf_cpu_map *perf_cpu_map__read(FILE *file);

LIBPERF_END_DECLS

/* Up to Linux 6.12, merge took over the caller's reference to `map` and returned the union. Both forms compile. */
static inline struct perf_cpu_map *perf_cpu_map__merged(struct perf_cpu_map *map, struct perf_cpu_map *other)
{
    return perf_cpu_map__merge(&map, other) == 0 ? map : NULL;
}

#if defined(__cplusplus)
extern "C++" inline struct perf_cpu_map *perf_cpu_map__merge(struct perf_cpu_map *map, struct perf_cpu_map *other)
{
    return perf_cpu_map__merge(&map, other) == 0 ? map : NULL;
}
#elif defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L
#define perf_cpu_map__merge(map, other)                                                                                \
    _Generic((map), struct perf_cpu_map * * : perf_cpu_map__merge, default : perf_cpu_map__merged)(map, other)
#endif

#define perf_cpu_map__for_each_idx(index, map)                                                                         \
    for ((index) = 0; (unsigned int)(index) < perf_cpu_map__nr(map); (index)++)

#define perf_cpu_map__for_each_cpu(each, index, map)                                                                   \
    for ((index) = 0; (each) = perf_cpu_map__cpu(map, index), (unsigned int)(index) < perf_cpu_map__nr(map); (index)++)

#define perf_cpu_map__for_each_cpu_skip_any(each, index, map)                                                          \
    for ((index) = perf_cpu_map__has_any_cpu_or_is_empty(map);                                                         \
         (each) = perf_cpu_map__cpu(map, index), (unsigned int)(index) < perf_cpu_map__nr(map); (index)++)

#endif
