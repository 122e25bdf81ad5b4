/* SPDX-License-Identifier: MIT */
#include "profile/stacks.h"

#include "unwind/chain.h"

enum {
    TRAILS = 16
};

/* A thread's last stack in this batch. The next one mostly has the same callers, which then cost nothing. */
struct trail {
    struct rs_seen_chain chain;
    bool truncated;
    RS_VECTOR(uint32_t) locations, nodes; /* outermost first; `nodes` goes as far as they were found */
};

struct rs_stack_finder {
    struct rs_stacks *stacks;
    struct rs_stack_tree tree; /* a copy of the struct */
    struct rs_locator locator;
    RS_VECTOR(uint32_t) inner; /* scratch: locations, innermost first */
    struct trail trails[TRAILS];
};

void rs_stacks_init(struct rs_stacks *stacks, const struct rs_analysis_options *options,
                    struct rs_symbolizer *symbolizer, bool names_are_final)
{
    *stacks = (struct rs_stacks){
        .locations = {options, symbolizer, names_are_final, PTHREAD_MUTEX_INITIALIZER},
        .storage_lock = PTHREAD_RWLOCK_INITIALIZER,
    };
}

void rs_stacks_clear(struct rs_stacks *stacks)
{
    for (size_t i = 0; i < RS_COUNT_OF(stacks->finders); i++) {
        struct rs_stack_finder *finder = stacks->finders[i];
        if (!finder)
            continue;
        for (struct trail *trail = finder->trails; trail < finder->trails + TRAILS; trail++) {
            rs_vector_free(&trail->locations);
            rs_vector_free(&trail->nodes);
        }
        rs_vector_free(&finder->inner);
        rs_map_free(&finder->locator.by_key);
        free(finder);
        stacks->finders[i] = NULL;
    }
    rs_stack_tree_free(&stacks->tree);
    rs_locations_clear(&stacks->locations);
    stacks->published = 0;
}

struct rs_stack_finder *rs_stack_finder_begin(struct rs_stacks *stacks, unsigned worker, uint64_t batch)
{
    if (!stacks->finders[worker] && !(stacks->finders[worker] = calloc(1, sizeof *stacks->finders[worker])))
        return NULL;
    struct rs_stack_finder *finder = stacks->finders[worker];
    finder->stacks = stacks;
    finder->locator.locations = &stacks->locations;
    finder->locator.batch = batch;
    for (size_t i = 0; i < TRAILS; i++)
        finder->trails[i].chain.length = 0;
    pthread_rwlock_rdlock(&stacks->storage_lock);
    finder->tree = (struct rs_stack_tree){
        .nodes = {stacks->tree.nodes.items, __atomic_load_n(&stacks->published, __ATOMIC_ACQUIRE)},
        .index = {stacks->tree.index.slots, stacks->tree.index.mask},
    };
    return finder;
}

void rs_stack_finder_end(struct rs_stack_finder *finder)
{
    pthread_rwlock_unlock(&finder->stacks->storage_lock);
}

/* Locates a sample and the callers in the first `length` entries of its chain. False if the limit on depth cut it. */
static bool locate_inner(struct rs_stack_finder *finder, const struct rs_pipeline_item *sample, size_t length,
                         bool *timeless)
{
    size_t most = finder->stacks->locations.options->max_stack - (size_t)1, count = 0;
    struct rs_chain_frame frame = rs_locate(&sample->task, sample->record->misc, sample->ip);
    struct rs_chain_reader reader =
        rs_chain_read_callers(&sample->task, sample->record->misc, sample->ip, sample->chain, length);
    bool has_more;
    do {
        if (RS_UNLIKELY(frame.begins_inferred))
            finder->inner.items[count++] = rs_locations_marker(&finder->stacks->locations, RS_MARKER_INFERRED);
        *timeless &= !frame.mapping || !frame.mapping->object->changes;
        finder->inner.items[count++] = rs_locator_find(&finder->locator, &frame, sample->time);
    } while ((has_more = rs_chain_next(&reader, &frame)) && count + frame.begins_inferred <= most);
    finder->inner.count = count;
    return !has_more;
}

/* Makes the trail that of this sample. */
static bool follow(struct rs_stack_finder *finder, struct trail *trail, const struct rs_pipeline_item *sample)
{
    size_t length = sample->chain_length, most = finder->stacks->locations.options->max_stack;
    bool truncated = rs_chain_take_end(sample->chain, &length) != RS_STACK_WHOLE, reusable = !most || length < most;
    struct rs_seen_chain chain = {sample->task.user, sample->task.kernel, sample->chain, length};
    size_t shared = reusable && truncated == trail->truncated ? rs_chain_shared_callers(&trail->chain, &chain) : 0;
    shared = shared + truncated < trail->locations.count ? shared : 0;
    size_t kept = trail->locations.count = shared ? shared + truncated : 0;
    trail->nodes.count = RS_MIN(trail->nodes.count, kept);
    finder->inner.count = 0;
    if (!rs_vector_reserve(&finder->inner, length + 2) || !rs_vector_reserve(&trail->locations, length + 2) ||
        !rs_vector_reserve(&trail->nodes, kept + length + 2))
        return false;

    truncated |= !locate_inner(finder, sample, length - shared, &reusable);
    if (truncated && !shared)
        finder->inner.items[finder->inner.count++] =
            rs_locations_marker(&finder->stacks->locations, RS_MARKER_TRUNCATED);
    bool ok = true;
    for (size_t i = finder->inner.count; i--;)
        ok &= (trail->locations.items[trail->locations.count++] = finder->inner.items[i]) != RS_NONE;
    trail->chain = reusable ? chain : (struct rs_seen_chain){0};
    trail->truncated = truncated;
    return ok;
}

bool rs_stack_finder_find(struct rs_stack_finder *finder, const struct rs_pipeline_item *sample,
                          struct rs_found_stack *found)
{
    struct trail *trail = &finder->trails[(uint32_t)sample->task.thread->tid % TRAILS];
    if (!follow(finder, trail, sample))
        return false;
    size_t depth = trail->nodes.count, count = trail->locations.count;
    uint32_t node = depth ? trail->nodes.items[depth - 1] : RS_NONE;
    for (uint32_t child;
         depth < count && (child = rs_stack_tree_find(&finder->tree, node, trail->locations.items[depth])) != RS_NONE;)
        trail->nodes.items[depth++] = node = child;
    trail->nodes.count = depth;
    *found = (struct rs_found_stack){node, (uint32_t)(count - depth), trail->locations.items + depth};
    return true;
}

/* A path adds one entry to the index at most: from there on each node comes straight after its parent. */
static bool make_room(struct rs_stacks *stacks, size_t nodes)
{
    struct rs_stack_tree *tree = &stacks->tree;
    if (rs_vector_has_room(&tree->nodes, nodes) && rs_index_has_room(&tree->index))
        return true;
    pthread_rwlock_wrlock(&stacks->storage_lock);
    bool ok = rs_vector_reserve(&tree->nodes, nodes) && rs_index_make_room(&tree->index);
    pthread_rwlock_unlock(&stacks->storage_lock);
    return ok;
}

uint32_t rs_stacks_add(struct rs_stacks *stacks, struct rs_found_stack found)
{
    if (!make_room(stacks, found.rest_count))
        return RS_NONE;
    for (uint32_t i = 0; i < found.rest_count; i++)
        if ((found.node = rs_stack_tree_child(&stacks->tree, found.node, found.rest[i])) == RS_NONE)
            break;
    return found.node;
}

uint32_t rs_stacks_of_marker(struct rs_stacks *stacks, enum rs_marker marker)
{
    uint32_t location = rs_locations_marker(&stacks->locations, marker);
    return location == RS_NONE ? RS_NONE : rs_stacks_add(stacks, (struct rs_found_stack){RS_NONE, 1, &location});
}

void rs_stacks_publish(struct rs_stacks *stacks)
{
    __atomic_store_n(&stacks->published, stacks->tree.nodes.count, __ATOMIC_RELEASE);
}
