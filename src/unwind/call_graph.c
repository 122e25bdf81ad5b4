/* SPDX-License-Identifier: MIT */
#include "unwind/call_graph.h"

#include "object/object.h"
#include "process/space.h"

#define MAX_FUNCTION_SIZE RS_MIB
#define MAX_TAIL_CALLS 16
#define MAX_CACHED (1 << 17)
#define NEARBY (256 * RS_KIB)

/* The lists that are kept for a function. */
enum list_kind {
    CALLS, /* their return addresses */
    JUMPS, /* the targets of those that leave it */
    NEARBY_CALLERS,
};

#define ANYWHERE UINT64_MAX /* as a jump's target */

/* A range of the cache's offsets, valid until the next public call. */
struct list {
    size_t first, end;
};

/* The functions that one call leads to. */
struct reach {
    struct rs_function_range functions[MAX_TAIL_CALLS];
    size_t count;
    bool is_open; /* there may be others */
};

struct rs_function_range rs_function_range_at(struct rs_object *object, uint64_t offset, bool exact)
{
    struct rs_fde fde;
    uint64_t address;
    if ((object->kind != RS_OBJECT_FILE && object->kind != RS_OBJECT_VDSO) ||
        !rs_rule_entry(object, offset, exact, &fde, &address))
        return (struct rs_function_range){0};
    uint64_t start = offset - !exact - (address - fde.start);
    return (struct rs_function_range){object, start, start + (fde.end - fde.start)};
}

static bool contains(const struct rs_function_range *function, uint64_t offset)
{
    return offset - function->start < function->end - function->start;
}

bool rs_in_same_function(const struct rs_space *space, uint64_t one, uint64_t other)
{
    const struct rs_mapping *mapping = one == other ? NULL : rs_space_find(space, one);
    if (!mapping)
        return one == other;
    struct rs_function_range function = rs_function_range_at(mapping->object, rs_mapping_offset(mapping, one), false);
    return contains(&function, rs_mapping_offset(mapping, other) - 1);
}

static uint64_t key_of(const struct rs_object *object, uint64_t offset, uint64_t more)
{
    return rs_hash_pair(rs_hash_pair((uintptr_t)object, offset), more);
}

static bool list_exits(struct rs_call_graph_cache *cache, const struct rs_arch *arch,
                       const struct rs_function_range *function, enum list_kind kind)
{
    struct rs_code code;
    struct rs_instruction instruction;
    bool good = true, is_open = false;
    uint64_t at = function->start;
    rs_code_open(&code, function->object);
    for (; good && at < function->end && at - function->start < MAX_FUNCTION_SIZE; at += instruction.length) {
        arch->decode(&code, at, &instruction);
        if (!instruction.length)
            break;
        bool jumps = instruction.flow == RS_FLOW_JUMP || instruction.flow == RS_FLOW_BRANCH;
        is_open |= instruction.flow == RS_FLOW_UNKNOWN || (instruction.flow == RS_FLOW_LEAVE && !instruction.returns);
        if (kind == CALLS && instruction.flow == RS_FLOW_CALL)
            good = rs_vector_push(&cache->offsets, at + instruction.length);
        else if (kind == JUMPS && jumps && !contains(function, instruction.target))
            good = rs_vector_push(&cache->offsets, instruction.target);
    }
    is_open |= at < function->end;
    return good && (kind != JUMPS || !is_open || rs_vector_push(&cache->offsets, ANYWHERE));
}

static bool list_nearby_callers(struct rs_call_graph_cache *cache, const struct rs_function_range *function)
{
    enum {
        CALL = 0xe8,
        LENGTH = 5
    };
    uint64_t base = function->start - RS_MIN(function->start, NEARBY);
    uint8_t *bytes = malloc(2 * NEARBY);
    ssize_t size = bytes ? rs_object_read_code(function->object, base, bytes, 2 * NEARBY, NULL) : 0;
    bool good = bytes != NULL;
    for (ssize_t at = 0; good && at + LENGTH <= size; at++) {
        const uint8_t *call = memchr(bytes + at, CALL, (size_t)(size - at - LENGTH + 1));
        if (!call)
            break;
        int32_t distance;
        memcpy(&distance, call + 1, sizeof distance);
        at = call - bytes;
        uint64_t after = base + (uint64_t)at + LENGTH;
        if (after + (uint64_t)distance == function->start)
            good = rs_vector_push(&cache->offsets, after);
    }
    free(bytes);
    return good;
}

static struct list list_of(struct rs_call_graph_cache *cache, const struct rs_arch *arch,
                           const struct rs_function_range *function, enum list_kind kind)
{
    uint64_t key = key_of(function->object, function->start, kind);
    struct rs_map_entry *entry = rs_map_find(&cache->lists, key);
    if (entry)
        return (struct list){entry->value >> 32, (uint32_t)entry->value};
    size_t first = cache->offsets.count;
    bool good = kind == NEARBY_CALLERS ? list_nearby_callers(cache, function) : list_exits(cache, arch, function, kind);
    if (good && (entry = rs_map_insert(&cache->lists, key)))
        entry->value = (uint64_t)first << 32 | cache->offsets.count;
    return (struct list){first, cache->offsets.count};
}

static void add_target(struct reach *reach, struct rs_object *object, uint64_t target)
{
    for (size_t i = 0; i < reach->count; i++)
        if (contains(&reach->functions[i], target))
            return;
    struct rs_function_range function = {0};
    if (target != ANYWHERE && reach->count < MAX_TAIL_CALLS)
        function = rs_function_range_at(object, target, true);
    if (function.object)
        reach->functions[reach->count++] = function;
    else
        reach->is_open = true;
}

static void find_reach(struct rs_call_graph_cache *cache, const struct rs_arch *arch, struct rs_object *object,
                       uint64_t offset, struct reach *reach)
{
    struct rs_code code;
    uint64_t target;
    reach->count = 0;
    reach->is_open = (object->kind != RS_OBJECT_FILE && object->kind != RS_OBJECT_VDSO) || !rs_object_frames(object);
    if (reach->is_open)
        return;
    rs_code_open(&code, object);
    enum rs_call call = arch->call_before(&code, offset, &target);
    if (call != RS_CALL_NONE)
        add_target(reach, object, call == RS_CALL_DIRECT && !arch->is_32_bit ? target : ANYWHERE);
    for (size_t i = 0; i < reach->count; i++) {
        struct list jumps = list_of(cache, arch, &reach->functions[i], JUMPS);
        for (size_t at = jumps.first; at < jumps.end; at++)
            add_target(reach, object, cache->offsets.items[at]);
    }
}

static enum rs_link link_of(struct rs_call_graph_cache *cache, const struct rs_arch *arch, struct rs_object *object,
                            uint64_t offset, const struct rs_function_range *callee)
{
    uint64_t key = key_of(object, offset, key_of(callee->object, callee->start, arch->elf_machine));
    struct rs_map_entry *entry = rs_map_find(&cache->links, key);
    if (entry)
        return (enum rs_link)entry->value;
    struct reach reach;
    find_reach(cache, arch, object, offset, &reach);
    enum rs_link link = reach.is_open ? RS_LINK_MAYBE : RS_LINK_NO;
    for (size_t i = 0; i < reach.count; i++)
        if (object == callee->object && reach.functions[i].start == callee->start)
            link = RS_LINK_YES;
    if ((entry = rs_map_insert(&cache->links, key)))
        entry->value = link;
    return link;
}

static void bound(struct rs_call_graph_cache *cache)
{
    if (cache->lists.count + cache->links.count + cache->offsets.count / 4 > MAX_CACHED)
        rs_call_graph_cache_free(cache);
}

enum rs_link rs_call_link(struct rs_call_graph_cache *cache, const struct rs_arch *arch, struct rs_object *object,
                          uint64_t offset, const struct rs_function_range *callee)
{
    bound(cache);
    return link_of(cache, arch, object, offset, callee);
}

bool rs_call_sites_below(struct rs_call_graph_cache *cache, const struct rs_arch *arch, struct rs_object *object,
                         uint64_t offset, const struct rs_function_range *callee, struct rs_call_sites *sites)
{
    struct reach reach;
    bound(cache);
    find_reach(cache, arch, object, offset, &reach);
    sites->count = 0;
    for (size_t i = 0; i < reach.count; i++) {
        struct list calls = list_of(cache, arch, &reach.functions[i], CALLS);
        for (size_t at = calls.first; at < calls.end && sites->count < RS_MAX_CALL_SITES; at++) {
            uint64_t site = cache->offsets.items[at];
            if (link_of(cache, arch, object, site, callee) != RS_LINK_NO)
                sites->offsets[sites->count++] = site;
        }
    }
    return !reach.is_open;
}

void rs_call_sites_near(struct rs_call_graph_cache *cache, const struct rs_function_range *callee,
                        struct rs_call_sites *sites)
{
    bound(cache);
    struct list calls = callee->object ? list_of(cache, NULL, callee, NEARBY_CALLERS) : (struct list){0};
    for (sites->count = 0; sites->count < RS_MIN(calls.end - calls.first, RS_MAX_CALL_SITES); sites->count++)
        sites->offsets[sites->count] = cache->offsets.items[calls.first + sites->count];
}

void rs_call_graph_cache_free(struct rs_call_graph_cache *cache)
{
    rs_map_free(&cache->lists);
    rs_map_free(&cache->links);
    rs_vector_free(&cache->offsets);
}
