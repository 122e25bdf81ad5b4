/* SPDX-License-Identifier: MIT */
#include <ctype.h>

#include "libperf/libperf.h"

static struct perf_cpu_map *as_map(struct rs_cpus *cpus)
{
    return (struct perf_cpu_map *)cpus;
}

static bool ends_item(char next)
{
    return next == '\0' || next == ',' || next == '\n';
}

/*
 * libperf's syntax is not rs_cpus_parse()'s, and programs may rely on either side of it: numbers are C's, so 010 is 8;
 * white space and duplicates are errors; and the list ends quietly at the first item that is no number.
 */
static struct rs_cpus *parse_list(const char *at)
{
    RS_VECTOR(int) numbers = {0};
    bool valid = isdigit((unsigned char)*at);
    while (valid && isdigit((unsigned char)*at)) {
        char *end;
        unsigned long first = strtoul(at, &end, 0);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 0) : first;
        valid = ends_item(*end) && first <= last && last <= RS_MAX_CPU && numbers.count <= RS_MAX_CPU;
        for (unsigned long cpu = first; valid && cpu <= last; cpu++)
            valid = rs_vector_push(&numbers, (int)cpu);
        at = end + (*end != '\0');
    }
    struct rs_cpus *cpus = valid ? rs_cpus_new(numbers.items, numbers.count, NULL) : NULL;
    if (rs_cpus_count(cpus) != numbers.count) {
        rs_cpus_unref(cpus);
        cpus = NULL;
    }
    rs_vector_free(&numbers);
    return cpus;
}

struct perf_cpu_map *perf_cpu_map__new(const char *list)
{
    if (!list)
        return perf_cpu_map__new_online_cpus();
    return *list ? as_map(parse_list(list)) : perf_cpu_map__new_any_cpu();
}

struct perf_cpu_map *perf_cpu_map__new_int(int cpu)
{
    return as_map(rs_cpus_new(&cpu, 1, NULL));
}

struct perf_cpu_map *perf_cpu_map__new_any_cpu(void)
{
    return perf_cpu_map__new_int(RS_ANY_CPU);
}

struct perf_cpu_map *perf_cpu_map__new_online_cpus(void)
{
    return as_map(rs_cpus_online(NULL));
}

struct perf_cpu_map *perf_cpu_map__dummy_new(void)
{
    return perf_cpu_map__new_any_cpu();
}

struct perf_cpu_map *perf_cpu_map__default_new(void)
{
    return perf_cpu_map__new_online_cpus();
}

struct perf_cpu_map *perf_cpu_map__read(FILE *file)
{
    char *line = NULL;
    size_t capacity = 0;
    struct rs_cpus *cpus = getline(&line, &capacity, file) > 0 ? rs_cpus_parse(line, NULL) : NULL;
    free(line);
    if (rs_cpus_count(cpus))
        return as_map(cpus);
    rs_cpus_unref(cpus);
    return NULL;
}

struct perf_cpu_map *perf_cpu_map__intersect(struct perf_cpu_map *a, struct perf_cpu_map *b)
{
    struct rs_cpus *common = rs_cpus_intersection(rs_libperf_cpus(a), rs_libperf_cpus(b), NULL);
    if (rs_cpus_count(common))
        return as_map(common);
    rs_cpus_unref(common);
    return NULL;
}

int(perf_cpu_map__merge)(struct perf_cpu_map **map, struct perf_cpu_map *other)
{
    if (!other)
        return 0;
    struct rs_cpus *both = rs_cpus_union(rs_libperf_cpus(*map), rs_libperf_cpus(other), NULL);
    if (!both)
        return -ENOMEM;
    perf_cpu_map__put(*map);
    *map = as_map(both);
    return 0;
}

struct perf_cpu_map *perf_cpu_map__get(struct perf_cpu_map *map)
{
    return as_map(rs_cpus_ref(rs_libperf_cpus(map)));
}

void perf_cpu_map__put(struct perf_cpu_map *map)
{
    rs_cpus_unref(rs_libperf_cpus(map));
}

unsigned int perf_cpu_map__nr(const struct perf_cpu_map *map)
{
    return map ? (unsigned int)rs_cpus_count(rs_libperf_cpus(map)) : 1;
}

/*
 * struct perf_cpu held an int up to Linux 6.12 and holds an int16_t since, and it travels in a register. Results are
 * returned as a whole int, of which a newer caller reads the low half; of an argument only the low half is read.
 */
LIBPERF_API int rs_libperf_cpu(const struct perf_cpu_map *map, unsigned int index) __asm__("perf_cpu_map__cpu");
LIBPERF_API int rs_libperf_min(const struct perf_cpu_map *map) __asm__("perf_cpu_map__min");
LIBPERF_API int rs_libperf_max(const struct perf_cpu_map *map) __asm__("perf_cpu_map__max");

int rs_libperf_cpu(const struct perf_cpu_map *map, unsigned int index)
{
    return rs_cpus_at(rs_libperf_cpus(map), index);
}

int rs_libperf_min(const struct perf_cpu_map *map)
{
    return rs_libperf_cpu(map, perf_cpu_map__has_any_cpu(map));
}

int rs_libperf_max(const struct perf_cpu_map *map)
{
    return rs_libperf_cpu(map, perf_cpu_map__nr(map) - 1);
}

bool perf_cpu_map__has(const struct perf_cpu_map *map, struct perf_cpu cpu)
{
    return rs_cpus_index(rs_libperf_cpus(map), cpu.cpu) >= 0;
}

bool perf_cpu_map__equal(const struct perf_cpu_map *a, const struct perf_cpu_map *b)
{
    return rs_cpus_equal(rs_libperf_cpus(a), rs_libperf_cpus(b));
}

bool perf_cpu_map__is_empty(const struct perf_cpu_map *map)
{
    return !map;
}

bool perf_cpu_map__has_any_cpu(const struct perf_cpu_map *map)
{
    return map && rs_libperf_cpu(map, 0) == RS_ANY_CPU;
}

bool perf_cpu_map__has_any_cpu_or_is_empty(const struct perf_cpu_map *map)
{
    return !map || perf_cpu_map__has_any_cpu(map);
}

bool perf_cpu_map__empty(const struct perf_cpu_map *map)
{
    return perf_cpu_map__has_any_cpu_or_is_empty(map);
}

bool perf_cpu_map__is_any_cpu_or_is_empty(const struct perf_cpu_map *map)
{
    return perf_cpu_map__has_any_cpu_or_is_empty(map) && perf_cpu_map__nr(map) == 1;
}
