/* SPDX-License-Identifier: MIT */
#include "profile/stacks.h"

#include "unwind/chain.h"

enum {
    TRAILS = 128,
    AHEAD = 24,
    RECENT_STACKS = 1 << 14,
};

/* A thread's last stack in this batch. The next one mostly has the same callers, which then cost nothing. */
struct trail {
    struct rs_seen_chain chain;
    bool truncated;
    RS_VECTOR(uint32_t) places; /* outermost first */
};

/* A sample of the batch. Its fingerprint stands for its spaces and addresses; 0 when it must not be remembered. */
struct wanted {
    const struct rs_pipeline_item *sample;
    uint64_t fingerprint;
    uint32_t node, place; /* `place` is RS_NONE when the node was remembered */
};

struct recent_stack {
    uint64_t fingerprint;
    uint32_t node;
};

/* The batch's frames make a small tree of places, each after its parent. The vectors are by place. */
struct rs_stack_finder {
    struct rs_stacks *stacks;
    uint64_t batch;
    RS_VECTOR(struct rs_code_location) code;
    RS_VECTOR(struct rs_new_node) places; /* `parent` is a place; after the search, the new nodes are at the front */
    RS_VECTOR(uint32_t) numbers;          /* of locations, and after the search of nodes */
    RS_VECTOR(bool) has_seen;             /* by object index */
    RS_VECTOR(struct wanted) wanted;
    struct rs_task task; /* the last sample's, and the hash of its spaces */
    uint64_t task_hash;
    struct trail trails[TRAILS];
    /* In many programs most samples repeat an earlier one, and then cost one line of this. */
    struct recent_stack recent[RECENT_STACKS];
};

void rs_stacks_init(struct rs_stacks *stacks, const struct rs_analysis_options *options,
                    struct rs_symbolizer *symbolizer, bool names_are_final)
{
    *stacks = (struct rs_stacks){
        .locations = {options, symbolizer, names_are_final, PTHREAD_RWLOCK_INITIALIZER},
        .storage_lock = PTHREAD_RWLOCK_INITIALIZER,
    };
}

void rs_stacks_seal(struct rs_stacks *stacks)
{
    for (size_t i = 0; i < RS_COUNT_OF(stacks->finders); i++) {
        struct rs_stack_finder *finder = stacks->finders[i];
        if (!finder)
            continue;
        for (struct trail *trail = finder->trails; trail < finder->trails + TRAILS; trail++)
            rs_vector_free(&trail->places);
        rs_vector_free(&finder->code);
        rs_vector_free(&finder->places);
        rs_vector_free(&finder->numbers);
        rs_vector_free(&finder->has_seen);
        rs_vector_free(&finder->wanted);
        free(finder);
        stacks->finders[i] = NULL;
    }
    stacks->is_sealed = true;
    rs_index_free(&stacks->tree.index);
    rs_map_free(&stacks->locations.by_key);
}

void rs_stacks_clear(struct rs_stacks *stacks)
{
    rs_stacks_seal(stacks);
    rs_stack_tree_free(&stacks->tree);
    rs_locations_clear(&stacks->locations);
    stacks->published = 0;
    stacks->is_sealed = false;
}

struct rs_stack_finder *rs_stack_finder_begin(struct rs_stacks *stacks, unsigned worker, uint64_t batch)
{
    if (!stacks->finders[worker] && !(stacks->finders[worker] = calloc(1, sizeof *stacks->finders[worker])))
        return NULL;
    struct rs_stack_finder *finder = stacks->finders[worker];
    finder->stacks = stacks;
    finder->batch = batch;
    finder->code.count = finder->places.count = finder->wanted.count = 0;
    finder->task_hash = 0;
    for (size_t i = 0; i < TRAILS; i++)
        finder->trails[i].chain.length = 0;
    return finder;
}

static bool meet_object(struct rs_stack_finder *finder, const struct rs_mapping *mapping)
{
    while (finder->has_seen.count <= mapping->object->index)
        if (!rs_vector_push(&finder->has_seen, false))
            return false;
    finder->has_seen.items[mapping->object->index] = true;
    return rs_locations_note_mapping(&finder->stacks->locations, mapping, finder->batch);
}

/*
 * Adds to `code` the sample's own frame and the callers in the first `length` entries of its chain, innermost first.
 * Sets *is_cut at the limit on depth, and clears *is_timeless for code that changes.
 */
static bool read_frames(struct rs_stack_finder *finder, const struct rs_pipeline_item *sample, size_t length,
                        bool *is_cut, bool *is_timeless)
{
    const struct rs_locations *locations = &finder->stacks->locations;
    struct rs_code_location *code = finder->code.items + finder->code.count;
    size_t most = locations->options->max_stack - (size_t)1, count = 0;
    struct rs_chain_frame frame = rs_locate(&sample->task, sample->record->misc, sample->ip);
    struct rs_chain_reader reader =
        rs_chain_read_callers(&sample->task, sample->record->misc, sample->ip, sample->chain, length);
    bool has_more;
    do {
        if (RS_UNLIKELY(frame.begins_inferred))
            code[count++] = (struct rs_code_location){.marker = RS_MARKER_INFERRED};
        struct rs_object *object = frame.mapping ? frame.mapping->object : NULL;
        if (object && RS_UNLIKELY(object->index >= finder->has_seen.count || !finder->has_seen.items[object->index]) &&
            !meet_object(finder, frame.mapping))
            return false;
        uint32_t epoch = 0;
        if (RS_UNLIKELY(object && object->changes)) {
            epoch = rs_symbolizer_epoch(locations->symbolizer, object, frame.offset, sample->time);
            *is_timeless = false;
        }
        code[count++] = (struct rs_code_location){object, frame.offset, epoch};
    } while ((has_more = rs_chain_next(&reader, &frame)) && count + frame.begins_inferred <= most);
    finder->code.count += count;
    *is_cut |= has_more;
    return true;
}

uint32_t rs_stack_finder_note(struct rs_stack_finder *finder, const struct rs_pipeline_item *sample)
{
    if (!finder->task_hash || finder->task.user != sample->task.user || finder->task.kernel != sample->task.kernel) {
        finder->task = sample->task;
        finder->task_hash = rs_hash_pair(rs_space_serial(sample->task.user), rs_space_serial(sample->task.kernel));
    }
    uint64_t hash =
        rs_hash_pair(finder->task_hash ^ sample->ip, (uint64_t)sample->chain_length << 16 | sample->record->misc);
    size_t at = sample->chain_length % 2;
    if (at)
        hash = rs_hash_pair(hash ^ sample->chain[0], 0);
    for (; at < sample->chain_length; at += 2)
        hash = rs_hash_pair(hash ^ sample->chain[at], sample->chain[at + 1]);
    return rs_vector_push(&finder->wanted, (struct wanted){sample, hash}) ? (uint32_t)finder->wanted.count - 1
                                                                          : RS_NONE;
}

/* Gives the place of the sample's own frame, or RS_NONE when out of memory. */
static uint32_t add_places(struct rs_stack_finder *finder, struct wanted *wanted)
{
    const struct rs_pipeline_item *sample = wanted->sample;
    struct trail *trail = &finder->trails[(uint32_t)sample->task.thread->tid % TRAILS];
    size_t length = sample->chain_length, most = finder->stacks->locations.options->max_stack;
    bool truncated = rs_chain_take_end(sample->chain, &length) != RS_STACK_WHOLE, reusable = !most || length < most;
    struct rs_seen_chain chain = {sample->task.user, sample->task.kernel, sample->chain, length};
    size_t shared = reusable && truncated == trail->truncated ? rs_chain_shared_callers(&trail->chain, &chain) : 0;
    shared = shared + truncated < trail->places.count ? shared : 0;
    size_t depth = trail->places.count = shared ? shared + truncated : 0, first = finder->code.count;
    if (!rs_vector_reserve(&finder->code, length + 2) || !rs_vector_reserve(&finder->places, length + 2) ||
        !rs_vector_reserve(&trail->places, length + 2) ||
        !read_frames(finder, sample, length - shared, &truncated, &reusable))
        return RS_NONE;
    struct rs_code_location *code = finder->code.items;
    if (RS_UNLIKELY(rs_is_probe_cost(sample->record->misc, sample->ip)))
        code[first] = (struct rs_code_location){.marker = RS_MARKER_PROBE};
    if (truncated && !shared)
        code[finder->code.count++] = (struct rs_code_location){.marker = RS_MARKER_TRUNCATED};
    trail->chain = reusable ? chain : (struct rs_seen_chain){0};
    trail->truncated = truncated;
    wanted->fingerprint = reusable ? wanted->fingerprint : 0;

    /* Until the search, a place's `location` says where its code is. */
    uint32_t place = depth ? trail->places.items[depth - 1] : RS_NONE;
    size_t end = finder->code.count;
    for (size_t at = first; at < end; at++) {
        finder->places.items[at] = (struct rs_new_node){place, (uint32_t)(first + end - 1 - at)};
        trail->places.items[depth++] = place = (uint32_t)at;
    }
    finder->places.count = end;
    trail->places.count = depth;
    return place;
}

static uint32_t path_hash(uint32_t parents_hash, uint32_t location)
{
    return (uint32_t)rs_hash_pair(parents_hash, location);
}

static void search_tree(const struct rs_stack_tree *tree, struct rs_new_node *places, size_t count, uint32_t *nodes,
                        struct rs_found_stacks *found)
{
    uint32_t known = (uint32_t)tree->nodes.count, new_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count) {
            rs_index_prefetch(&tree->index, places[i + AHEAD].hash);
            rs_stack_tree_prefetch(tree, places[i + AHEAD / 2].hash);
        }
        struct rs_new_node place = places[i];
        place.parent = place.parent == RS_NONE ? RS_NONE : nodes[place.parent];
        bool may_be_known = place.parent < known || place.parent == RS_NONE;
        nodes[i] = may_be_known ? rs_stack_tree_find(tree, place.parent, place.location, place.hash) : RS_NONE;
        if (nodes[i] == RS_NONE) {
            nodes[i] = known + new_count;
            places[new_count++] = place;
        }
    }
    *found = (struct rs_found_stacks){known, new_count, places};
}

static bool search_places(struct rs_stack_finder *finder, struct rs_found_stacks *found)
{
    struct rs_stacks *stacks = finder->stacks;
    size_t count = finder->places.count;
    if (!rs_vector_reserve(&finder->numbers, count + 1) ||
        !rs_locations_find(&stacks->locations, finder->code.items, count, finder->numbers.items))
        return false;
    struct rs_new_node *places = finder->places.items;
    for (size_t i = 0; i < count; i++) {
        places[i].location = finder->numbers.items[places[i].location];
        places[i].hash = path_hash(places[i].parent == RS_NONE ? 0 : places[places[i].parent].hash, places[i].location);
    }

    pthread_rwlock_rdlock(&stacks->storage_lock);
    struct rs_stack_tree tree = {
        .nodes = {stacks->tree.nodes.items, __atomic_load_n(&stacks->published, __ATOMIC_ACQUIRE)},
        .index = {stacks->tree.index.slots, stacks->tree.index.mask},
    };
    bool has_numbers = count < RS_NONE - tree.nodes.count;
    if (has_numbers)
        search_tree(&tree, places, count, finder->numbers.items, found);
    pthread_rwlock_unlock(&stacks->storage_lock);
    return has_numbers;
}

const uint32_t *rs_stack_finder_search(struct rs_stack_finder *finder, struct rs_found_stacks *found)
{
    struct wanted *all = finder->wanted.items;
    size_t count = finder->wanted.count;
    for (size_t i = 0; i < count; i++) {
        const struct wanted *later = &all[RS_MIN(i + AHEAD / 2, count - 1)];
        rs_prefetch(&finder->recent[later->fingerprint % RECENT_STACKS]);
        rs_prefetch(later->sample);
        const struct recent_stack *recent = &finder->recent[all[i].fingerprint % RECENT_STACKS];
        all[i].node = recent->node;
        all[i].place = RS_NONE;
        if ((recent->fingerprint != all[i].fingerprint || !recent->fingerprint) &&
            (all[i].place = add_places(finder, &all[i])) == RS_NONE)
            return NULL;
    }
    if (!search_places(finder, found) || !rs_vector_reserve(&finder->numbers, count))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        struct wanted *wanted = &all[i];
        if (wanted->place == RS_NONE)
            continue;
        wanted->node = finder->numbers.items[wanted->place];
        if (wanted->node < found->known)
            finder->recent[wanted->fingerprint % RECENT_STACKS] =
                (struct recent_stack){wanted->fingerprint, wanted->node};
    }
    for (size_t i = 0; i < count; i++)
        finder->numbers.items[i] = all[i].node;
    return finder->numbers.items;
}

static bool make_room(struct rs_stacks *stacks)
{
    struct rs_stack_tree *tree = &stacks->tree;
    if (RS_LIKELY(rs_vector_has_room(&tree->nodes, 1) && rs_index_has_room(&tree->index)))
        return true;
    pthread_rwlock_wrlock(&stacks->storage_lock);
    bool ok = rs_vector_reserve(&tree->nodes, 1) && rs_index_make_room(&tree->index);
    pthread_rwlock_unlock(&stacks->storage_lock);
    return ok;
}

bool rs_stacks_add(struct rs_stacks *stacks, const struct rs_found_stacks *found)
{
    struct rs_stack_tree *tree = &stacks->tree;
    struct rs_new_node *nodes = found->new_nodes;
    for (size_t i = 0; i < found->new_count; i++) {
        /* One that comes straight after its parent will hardly need the index. */
        size_t ahead = i + 2 * (size_t)AHEAD;
        if (ahead < found->new_count && nodes[ahead].parent != found->known + ahead - 1) {
            rs_index_prefetch(&tree->index, nodes[ahead].hash);
            if (nodes[ahead].parent < found->known)
                rs_prefetch(&tree->nodes.items[nodes[ahead].parent + 1]);
        }
        uint32_t parent = rs_found_node(found, nodes[i].parent);
        if (!make_room(stacks) ||
            (nodes[i].location = rs_stack_tree_intern(tree, parent, nodes[i].location, nodes[i].hash)) == RS_NONE)
            return false;
    }
    __atomic_store_n(&stacks->published, tree->nodes.count, __ATOMIC_RELEASE);
    return true;
}

uint32_t rs_stacks_of_code(struct rs_stacks *stacks, const struct rs_code_location *code,
                           const struct rs_mapping *mapping)
{
    uint32_t location;
    /* As if in the last batch, so that a mapping which a worker notes is preferred, whenever that happens. */
    if ((mapping && !rs_locations_note_mapping(&stacks->locations, mapping, UINT64_MAX - 1)) ||
        !rs_locations_find(&stacks->locations, code, 1, &location) || !make_room(stacks))
        return RS_NONE;
    return rs_stack_tree_intern(&stacks->tree, RS_NONE, location, path_hash(0, location));
}

uint32_t rs_stacks_of_marker(struct rs_stacks *stacks, enum rs_marker marker)
{
    return rs_stacks_of_code(stacks, &(struct rs_code_location){.marker = marker}, NULL);
}
