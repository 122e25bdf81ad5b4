/* SPDX-License-Identifier: MIT */
/* Sets of CPUs. Each is built as a bitmap, which sorts and merges, and kept as an array, which indexes. */
#include <ctype.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <ringside/targets.h>

#include "base/file.h"

struct rs_cpus {
    atomic_uint references;
    size_t count;
    int numbers[];
};

/* Bit 0 is RS_ANY_CPU. */
struct bitmap {
    uint64_t words[(RS_MAX_CPU + 1) / 64 + 1];
};

static void add_range(struct bitmap *bitmap, int first, int last)
{
    for (int bit = first + 1; bit <= last + 1; bit++)
        bitmap->words[bit / 64] |= UINT64_C(1) << bit % 64;
}

static struct rs_cpus *from_bitmap(const struct bitmap *bitmap, struct rs_error *error)
{
    size_t count = 0;
    for (size_t i = 0; i < RS_COUNT_OF(bitmap->words); i++)
        count += (size_t)__builtin_popcountll(bitmap->words[i]);
    struct rs_cpus *cpus = malloc(sizeof *cpus + count * sizeof(int));
    if (!cpus) {
        rs_fail_memory(error);
        return NULL;
    }
    atomic_init(&cpus->references, 1);
    cpus->count = 0;
    for (size_t i = 0; i < RS_COUNT_OF(bitmap->words); i++)
        for (uint64_t word = bitmap->words[i]; word; word &= word - 1)
            cpus->numbers[cpus->count++] = (int)i * 64 + __builtin_ctzll(word) - 1;
    return cpus;
}

struct rs_cpus *rs_cpus_new(const int *numbers, size_t count, struct rs_error *error)
{
    struct bitmap bitmap = {0};
    for (size_t i = 0; i < count; i++) {
        if (numbers[i] < RS_ANY_CPU || numbers[i] > RS_MAX_CPU) {
            rs_fail(error, EINVAL, "%d is no CPU: they run from 0 to %d", numbers[i], RS_MAX_CPU);
            return NULL;
        }
        add_range(&bitmap, numbers[i], numbers[i]);
    }
    return from_bitmap(&bitmap, error);
}

static const char *skip_space(const char *at)
{
    while (isspace((unsigned char)*at))
        at++;
    return at;
}

/* Returns what is wrong at `*at`, or NULL. */
static const char *take_number(const char **at, int *number)
{
    *at = skip_space(*at);
    if (!isdigit((unsigned char)**at))
        return "expected a CPU number";
    char *end;
    unsigned long value = strtoul(*at, &end, (*at)[0] == '0' && tolower((unsigned char)(*at)[1]) == 'x' ? 16 : 10);
    if (value > RS_MAX_CPU)
        return "the number is too large for a CPU";
    *number = (int)value;
    *at = skip_space(end);
    return NULL;
}

static const char *take_range(const char **at, struct bitmap *bitmap)
{
    int first = 0;
    const char *problem = take_number(at, &first);
    int last = first;
    if (!problem && **at == '-') {
        ++*at;
        problem = take_number(at, &last);
    }
    if (problem)
        return problem;
    if (last < first)
        return "a range ends below its start";
    /* White space alone separates too, as in the output of seq and numactl. */
    if (**at && **at != ',' && !isdigit((unsigned char)**at))
        return "expected a comma";
    add_range(bitmap, first, last);
    *at = skip_space(*at + (**at == ','));
    return NULL;
}

struct rs_cpus *rs_cpus_parse(const char *list, struct rs_error *error)
{
    struct bitmap bitmap = {0};
    for (const char *at = skip_space(list); *at;) {
        const char *problem = take_range(&at, &bitmap);
        if (problem) {
            rs_fail(error, EINVAL, "bad CPU list \"%.200s\": %s at position %td; write it like 0-3,8", list, problem,
                    at - list + 1);
            return NULL;
        }
    }
    return from_bitmap(&bitmap, error);
}

static struct rs_cpus *from_sysfs(const char *path, int count_name, struct rs_error *error)
{
    struct rs_buffer text = {0};
    struct rs_cpus *cpus = NULL;
    int result = rs_file_load(path, RS_MIB, &text, error);
    if (result == -ENOENT || result == -EACCES) {
        /* Some sandboxes have no sysfs. */
        struct bitmap bitmap = {0};
        long count = sysconf(count_name);
        add_range(&bitmap, 0, count > 0 ? (int)RS_MIN(count - 1, RS_MAX_CPU) : 0);
        cpus = from_bitmap(&bitmap, error);
    } else if (result >= 0) {
        const char *list = rs_buffer_string(&text);
        if (text.failed)
            rs_fail_memory(error);
        else
            cpus = rs_cpus_parse(list, error);
    }
    rs_buffer_free(&text);
    return cpus;
}

struct rs_cpus *rs_cpus_online(struct rs_error *error)
{
    return from_sysfs("/sys/devices/system/cpu/online", _SC_NPROCESSORS_ONLN, error);
}

struct rs_cpus *rs_cpus_present(struct rs_error *error)
{
    return from_sysfs("/sys/devices/system/cpu/present", _SC_NPROCESSORS_CONF, error);
}

struct rs_cpus *rs_cpus_union(const struct rs_cpus *a, const struct rs_cpus *b, struct rs_error *error)
{
    struct bitmap bitmap = {0};
    for (size_t i = 0; i < rs_cpus_count(a); i++)
        add_range(&bitmap, a->numbers[i], a->numbers[i]);
    for (size_t i = 0; i < rs_cpus_count(b); i++)
        add_range(&bitmap, b->numbers[i], b->numbers[i]);
    return from_bitmap(&bitmap, error);
}

struct rs_cpus *rs_cpus_intersection(const struct rs_cpus *a, const struct rs_cpus *b, struct rs_error *error)
{
    struct bitmap bitmap = {0};
    for (size_t i = 0; i < rs_cpus_count(a); i++)
        if (rs_cpus_index(b, a->numbers[i]) >= 0)
            add_range(&bitmap, a->numbers[i], a->numbers[i]);
    return from_bitmap(&bitmap, error);
}

struct rs_cpus *rs_cpus_ref(const struct rs_cpus *cpus)
{
    struct rs_cpus *shared = (struct rs_cpus *)cpus;
    if (shared)
        atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

void rs_cpus_unref(struct rs_cpus *cpus)
{
    if (cpus && atomic_fetch_sub_explicit(&cpus->references, 1, memory_order_acq_rel) == 1)
        free(cpus);
}

size_t rs_cpus_count(const struct rs_cpus *cpus)
{
    return cpus ? cpus->count : 0;
}

int rs_cpus_at(const struct rs_cpus *cpus, size_t index)
{
    return index < rs_cpus_count(cpus) ? cpus->numbers[index] : -1;
}

int rs_cpus_index(const struct rs_cpus *cpus, int cpu)
{
    for (size_t low = 0, high = rs_cpus_count(cpus); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (cpus->numbers[middle] == cpu)
            return (int)middle;
        if (cpus->numbers[middle] < cpu)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

bool rs_cpus_equal(const struct rs_cpus *a, const struct rs_cpus *b)
{
    size_t count = rs_cpus_count(a);
    return count == rs_cpus_count(b) && (!count || memcmp(a->numbers, b->numbers, count * sizeof(int)) == 0);
}

size_t rs_cpus_format(const struct rs_cpus *cpus, char *text, size_t size)
{
    size_t length = 0;
    if (size)
        text[0] = '\0';
    for (size_t i = 0; i < rs_cpus_count(cpus); i++) {
        int first = cpus->numbers[i];
        while (first >= 0 && i + 1 < cpus->count && cpus->numbers[i + 1] == cpus->numbers[i] + 1)
            i++;
        char *at = length < size ? text + length : NULL;
        size_t room = at ? size - length : 0;
        const char *comma = length ? "," : "";
        if (cpus->numbers[i] == first)
            length += (size_t)snprintf(at, room, "%s%d", comma, first);
        else
            length += (size_t)snprintf(at, room, "%s%d-%d", comma, first, cpus->numbers[i]);
    }
    return length;
}
