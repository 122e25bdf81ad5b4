/* SPDX-License-Identifier: MIT */
#include "eventname/generic.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/util.h"

struct named_event {
    const char *name, *alias, *description;
};

/* Both tables are in the order of the kernel's numbers. */
static const struct named_event hardware[] = {
    {"cycles", "cpu-cycles", "Core clock cycles, at the changing frequency"},
    {"instructions", NULL, "Instructions retired"},
    {"cache-references", NULL, "Cache accesses, usually of the last level"},
    {"cache-misses", NULL, "Cache misses, usually of the last level"},
    {"branches", "branch-instructions", "Branches retired"},
    {"branch-misses", NULL, "Branches predicted wrongly"},
    {"bus-cycles", NULL, "Bus clock cycles"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", "Cycles spent waiting for instructions"},
    {"stalled-cycles-backend", "idle-cycles-backend", "Cycles spent waiting for data or execution units"},
    {"ref-cycles", NULL, "Cycles at a fixed frequency"},
};

static const struct named_event software[] = {
    {"cpu-clock", NULL, "Time, by each CPU's timer"},
    {"task-clock", NULL, "Time that the task was on a CPU"},
    {"page-faults", "faults", "Page faults of every kind"},
    {"context-switches", "cs", "Times that a task left a CPU"},
    {"cpu-migrations", "migrations", "Times that a task moved to another CPU"},
    {"minor-faults", NULL, "Page faults served from memory"},
    {"major-faults", NULL, "Page faults that waited for I/O"},
    {"alignment-faults", NULL, "Unaligned accesses that the kernel fixed"},
    {"emulation-faults", NULL, "Instructions that the kernel emulated"},
    {"dummy", NULL, "Counts nothing; carries other records"},
    {"bpf-output", NULL, "Data that BPF programs write"},
    {"cgroup-switches", NULL, "Context switches into another cgroup"},
};

enum {
    LOAD = 1 << PERF_COUNT_HW_CACHE_OP_READ,
    STORE = 1 << PERF_COUNT_HW_CACHE_OP_WRITE,
    PREFETCH = 1 << PERF_COUNT_HW_CACHE_OP_PREFETCH,
    MOST_SPELLINGS = 5
};

/* A cache event is CACHE[-OPERATION][-RESULT]. The first spelling of each is the one that is shown. */
typedef const char *spellings[MOST_SPELLINGS];

static const spellings caches[] = {
    {"L1-dcache", "l1-d", "l1d", "L1-data"},
    {"L1-icache", "l1-i", "l1i", "L1-instruction"},
    {"LLC", "L2"},
    {"dTLB", "d-tlb", "Data-TLB"},
    {"iTLB", "i-tlb", "Instruction-TLB"},
    {"branch", "bpu", "btb", "bpc"},
    {"node"},
};
static const unsigned cache_operations[] = {
    LOAD | STORE | PREFETCH, LOAD | PREFETCH, LOAD | STORE | PREFETCH, LOAD | STORE | PREFETCH, LOAD, LOAD,
    LOAD | STORE | PREFETCH,
};
static const spellings operations[] = {
    {"load", "loads", "read"},
    {"store", "stores", "write"},
    {"prefetch", "prefetches", "speculative-read", "speculative-load"},
};
static const spellings results[] = {{"refs", "Reference", "ops", "access"}, {"misses", "miss"}};

/* Takes a whole word, and the dash after it, off the front of *text. Returns its row, or -1. */
static int take_word(const char **text, const spellings *rows, size_t count)
{
    for (size_t row = 0; row < count; row++) {
        for (size_t i = 0; i < MOST_SPELLINGS && rows[row][i]; i++) {
            size_t length = strlen(rows[row][i]);
            if (strncasecmp(*text, rows[row][i], length) != 0)
                continue;
            const char *rest = *text + length;
            if (!*rest || (rest[0] == '-' && rest[1])) {
                *text = *rest ? rest + 1 : rest;
                return (int)row;
            }
        }
    }
    return -1;
}

static bool find_cache(const char *name, uint64_t *config)
{
    int cache = take_word(&name, caches, RS_COUNT_OF(caches));
    int operation = take_word(&name, operations, RS_COUNT_OF(operations));
    int result = take_word(&name, results, RS_COUNT_OF(results));
    if (operation < 0)
        operation = take_word(&name, operations, RS_COUNT_OF(operations));
    operation = RS_MAX(operation, 0);
    if (cache < 0 || *name || !(cache_operations[cache] & 1U << operation))
        return false;
    *config = (uint64_t)(cache | operation << 8 | RS_MAX(result, 0) << 16);
    return true;
}

static bool find_named(const struct named_event *table, size_t count, const char *name, uint64_t *config)
{
    for (*config = 0; *config < count; ++*config) {
        const struct named_event *event = &table[*config];
        if (strcasecmp(name, event->name) == 0 || (event->alias && strcasecmp(name, event->alias) == 0))
            return true;
    }
    return false;
}

bool rs_generic_find(const char *name, struct rs_generic_event *event)
{
    if (find_named(hardware, RS_COUNT_OF(hardware), name, &event->config))
        event->type = PERF_TYPE_HARDWARE;
    else if (find_named(software, RS_COUNT_OF(software), name, &event->config))
        event->type = PERF_TYPE_SOFTWARE;
    else if (find_cache(name, &event->config))
        event->type = PERF_TYPE_HW_CACHE;
    else
        return false;
    return true;
}

const char *rs_generic_sysfs_name(struct rs_generic_event event)
{
    if (event.type != PERF_TYPE_HARDWARE || event.config >= RS_COUNT_OF(hardware))
        return NULL;
    bool by_alias = event.config == PERF_COUNT_HW_CPU_CYCLES || event.config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
    return by_alias ? hardware[event.config].alias : hardware[event.config].name;
}

bool rs_generic_raw(const char *name, uint64_t *config)
{
    if (*name++ != 'r')
        return false;
    if (strncmp(name, "0x", 2) == 0)
        name += 2;
    size_t digits = strspn(name, "0123456789abcdefABCDEF");
    if (digits == 0 || name[digits] || digits - strspn(name, "0") > 16)
        return false;
    *config = strtoull(name, NULL, 16);
    return true;
}

static bool name_cache(uint64_t config, char name[RS_GENERIC_NAME_SIZE])
{
    uint64_t cache = config & 0xff, operation = config >> 8 & 0xff, result = config >> 16;
    if (cache >= RS_COUNT_OF(caches) || operation >= RS_COUNT_OF(operations) || result >= RS_COUNT_OF(results) ||
        !(cache_operations[cache] & 1U << operation))
        return false;
    bool misses = result == PERF_COUNT_HW_CACHE_RESULT_MISS;
    snprintf(name, RS_GENERIC_NAME_SIZE, "%s-%s%s", caches[cache][0], operations[operation][misses ? 0 : 1],
             misses ? "-misses" : "");
    return true;
}

bool rs_generic_name(struct rs_generic_event event, char name[RS_GENERIC_NAME_SIZE])
{
    if (event.type == PERF_TYPE_HW_CACHE)
        return name_cache(event.config, name);
    const struct named_event *named = NULL;
    if (event.type == PERF_TYPE_HARDWARE && event.config < RS_COUNT_OF(hardware))
        named = &hardware[event.config];
    if (event.type == PERF_TYPE_SOFTWARE && event.config < RS_COUNT_OF(software))
        named = &software[event.config];
    if (named)
        snprintf(name, RS_GENERIC_NAME_SIZE, "%s", named->name);
    return named != NULL;
}

static int list_named(enum rs_event_kind kind, const struct named_event *table, size_t count, rs_event_visit_fn *visit,
                      void *context)
{
    int result = 0;
    for (size_t i = 0; i < count && result == 0; i++) {
        struct rs_event_entry entry = {kind, table[i].name, table[i].alias, .description = table[i].description};
        result = visit(context, &entry);
    }
    return result;
}

static int list_caches(rs_event_visit_fn *visit, void *context)
{
    char name[RS_GENERIC_NAME_SIZE];
    struct rs_event_entry entry = {.kind = RS_EVENT_CACHE, .name = name};
    for (uint64_t cache = 0; cache < RS_COUNT_OF(caches); cache++) {
        for (uint64_t operation = 0; operation < RS_COUNT_OF(operations); operation++) {
            for (uint64_t outcome = 0; outcome < RS_COUNT_OF(results); outcome++) {
                int result = name_cache(cache | operation << 8 | outcome << 16, name) ? visit(context, &entry) : 0;
                if (result)
                    return result;
            }
        }
    }
    return 0;
}

int rs_generic_list(unsigned kinds, rs_event_visit_fn *visit, void *context)
{
    int result = 0;
    if (kinds & RS_EVENT_HARDWARE)
        result = list_named(RS_EVENT_HARDWARE, hardware, RS_COUNT_OF(hardware), visit, context);
    if (result == 0 && kinds & RS_EVENT_SOFTWARE)
        result = list_named(RS_EVENT_SOFTWARE, software, RS_COUNT_OF(software), visit, context);
    if (result == 0 && kinds & RS_EVENT_CACHE)
        result = list_caches(visit, context);
    return result;
}
