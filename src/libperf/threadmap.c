/* SPDX-License-Identifier: MIT */
/* Unlike an rs_threads, a thread map is a plain array: it may hold duplicates and -1, and changes in place. */
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include <perf/threadmap.h>

struct perf_thread_map {
    atomic_uint references;
    int count;
    pid_t ids[];
};

struct perf_thread_map *perf_thread_map__new_array(int count, pid_t *ids)
{
    struct perf_thread_map *map = count < 0 ? NULL : malloc(sizeof *map + (size_t)count * sizeof *ids);
    if (!map)
        return NULL;
    atomic_init(&map->references, 1);
    map->count = count;
    for (int i = 0; i < count; i++)
        map->ids[i] = ids ? ids[i] : -1;
    return map;
}

struct perf_thread_map *perf_thread_map__new_dummy(void)
{
    return perf_thread_map__new_array(1, NULL);
}

struct perf_thread_map *perf_thread_map__get(struct perf_thread_map *map)
{
    if (map)
        atomic_fetch_add_explicit(&map->references, 1, memory_order_relaxed);
    return map;
}

void perf_thread_map__put(struct perf_thread_map *map)
{
    if (map && atomic_fetch_sub_explicit(&map->references, 1, memory_order_acq_rel) == 1)
        free(map);
}

int perf_thread_map__nr(struct perf_thread_map *map)
{
    return map ? map->count : 1;
}

static bool has_index(const struct perf_thread_map *map, int index)
{
    return map && index >= 0 && index < map->count;
}

void perf_thread_map__set_pid(struct perf_thread_map *map, int index, pid_t id)
{
    if (has_index(map, index))
        map->ids[index] = id;
}

pid_t perf_thread_map__pid(struct perf_thread_map *map, int index)
{
    return has_index(map, index) ? map->ids[index] : -1;
}

int perf_thread_map__idx(struct perf_thread_map *map, pid_t id)
{
    for (int i = 0; i < perf_thread_map__nr(map); i++)
        if (perf_thread_map__pid(map, i) == id)
            return i;
    return -1;
}

char *perf_thread_map__comm(struct perf_thread_map *map __attribute__((unused)), int index __attribute__((unused)))
{
    return NULL;
}
