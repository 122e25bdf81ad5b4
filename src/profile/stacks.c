/* SPDX-License-Identifier: MIT */
#include "profile/stacks.h"

#include "unwind/chain.h"

enum {
    TRAILS = 128,
    TASKS = 16,
    AHEAD = 24,
    RECENT_STACKS = 1 << 15,
    DEPTHS = 64,
};

/* A thread's last stack in this batch. The next one mostly has the same callers, which then cost nothing. */
struct trail {
    struct rs_seen_chain chain;
    bool truncated;
    RS_VECTOR(uint32_t) places; /* outermost first */
};

/* A sample whose stack was not remembered. */
struct wanted {
    uint32_t item, place;
};

struct recent_stack {
    uint64_t fingerprint;
    uint32_t node;
};

struct recent_task {
    const struct rs_space *user, *kernel;
    uint64_t hash;
};

/* The batch's frames make a small tree of places, each after its parent. */
struct rs_stack_finder {
    struct rs_stacks *stacks;
    uint64_t batch;
    RS_VECTOR(struct rs_new_node) places;    /* `parent` is a place; after the search, the new nodes are at the front */
    RS_VECTOR(struct rs_code_location) code; /* as many; until the search, a place's `location` says which is its */
    RS_VECTOR(uint32_t) numbers;             /* of their locations, and after the search of their nodes */
    RS_VECTOR(uint8_t) depths;
    /* A bit for each depth at which most places were lately new below a new one, so that fetching for them is waste. */
    uint64_t barren_depths;
    RS_VECTOR(bool) has_seen; /* by object index */
    /* By item. A fingerprint stands for a sample's spaces and addresses; it is 0 when it must not be remembered. */
    RS_VECTOR(uint64_t) fingerprints;
    RS_VECTOR(uint32_t) nodes;
    RS_VECTOR(struct wanted) wanted;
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
        rs_vector_free(&finder->places);
        rs_vector_free(&finder->code);
        rs_vector_free(&finder->depths);
        rs_vector_free(&finder->numbers);
        rs_vector_free(&finder->fingerprints);
        rs_vector_free(&finder->nodes);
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

static bool meet_object(struct rs_stack_finder *finder, const struct rs_mapping *mapping)
{
    while (finder->has_seen.count <= mapping->object->index)
        if (!rs_vector_push(&finder->has_seen, false))
            return false;
    finder->has_seen.items[mapping->object->index] = true;
    return rs_locations_note_mapping(&finder->stacks->locations, mapping, finder->batch);
}

/* False when out of memory. Clears *is_timeless for code that changes. */
static inline bool read_frame(struct rs_stack_finder *finder, const struct rs_chain_frame *frame, uint64_t time,
                              struct rs_code_location *code, bool *is_timeless)
{
    struct rs_object *object = frame->mapping ? frame->mapping->object : NULL;
    *code = (struct rs_code_location){object, frame->offset};
    if (RS_UNLIKELY(!object))
        return true;
    if (RS_UNLIKELY(object->changes)) {
        code->epoch = rs_symbolizer_epoch(finder->stacks->locations.symbolizer, object, frame->offset, time);
        *is_timeless = false;
    }
    return RS_LIKELY(object->index < finder->has_seen.count && finder->has_seen.items[object->index]) ||
           meet_object(finder, frame->mapping);
}

static inline bool read_own_frame(struct rs_stack_finder *finder, const struct rs_pipeline_item *sample,
                                  struct rs_code_location *code, bool *is_timeless)
{
    if (RS_UNLIKELY(rs_is_probe_cost(sample->record->misc, sample->ip))) {
        *code = (struct rs_code_location){.marker = RS_MARKER_PROBE};
        return true;
    }
    struct rs_chain_frame frame = rs_locate(&sample->task, sample->record->misc, sample->ip);
    return read_frame(finder, &frame, sample->time, code, is_timeless);
}

/*
 * Adds to `code` the sample's own frame and the callers in the first `length` entries of its chain, innermost first.
 * Sets *is_cut at the limit on depth.
 */
static bool read_frames(struct rs_stack_finder *finder, const struct rs_pipeline_item *sample, size_t length,
                        bool *is_cut, bool *is_timeless)
{
    struct rs_code_location *code = finder->code.items + finder->code.count;
    size_t most = finder->stacks->locations.options->max_stack - (size_t)1, count = 1;
    if (!read_own_frame(finder, sample, code, is_timeless))
        return false;
    struct rs_chain_reader reader =
        rs_chain_read_callers(&sample->task, sample->record->misc, sample->ip, sample->chain, length);
    for (struct rs_chain_frame frame; rs_chain_next(&reader, &frame);) {
        if (RS_UNLIKELY(count + frame.begins_inferred > most)) {
            *is_cut = true;
            break;
        }
        if (RS_UNLIKELY(frame.begins_inferred))
            code[count++] = (struct rs_code_location){.marker = RS_MARKER_INFERRED};
        if (!read_frame(finder, &frame, sample->time, &code[count++], is_timeless))
            return false;
    }
    finder->code.count += count;
    return true;
}

static inline bool reserve_places(struct rs_stack_finder *finder, size_t count)
{
    return rs_vector_reserve(&finder->code, count) && rs_vector_reserve(&finder->places, count);
}

/* These two give the place of the sample's own frame, or RS_NONE when out of memory. */
static uint32_t add_lone_place(struct rs_stack_finder *finder, const struct rs_pipeline_item *sample, bool *reusable)
{
    uint32_t place = (uint32_t)finder->places.count;
    if (!reserve_places(finder, 1) || !read_own_frame(finder, sample, &finder->code.items[place], reusable))
        return RS_NONE;
    finder->places.items[place] = (struct rs_new_node){RS_NONE, place};
    finder->places.count = ++finder->code.count;
    return place;
}

static uint32_t add_places(struct rs_stack_finder *finder, const struct rs_pipeline_item *sample, bool *reusable)
{
    struct trail *trail = &finder->trails[(uint32_t)sample->task.thread->tid % TRAILS];
    size_t length = sample->chain_length, most = finder->stacks->locations.options->max_stack;
    bool truncated = rs_chain_take_end(sample->chain, &length) != RS_STACK_WHOLE;
    *reusable = !most || length < most;
    struct rs_seen_chain chain = {sample->task.user, sample->task.kernel, sample->chain, length};
    size_t shared = *reusable && truncated == trail->truncated ? rs_chain_shared_callers(&trail->chain, &chain) : 0;
    shared = shared + truncated < trail->places.count ? shared : 0;
    size_t depth = trail->places.count = shared ? shared + truncated : 0, first = finder->code.count;
    if (!reserve_places(finder, length + 2) || !rs_vector_reserve(&trail->places, length + 2) ||
        !read_frames(finder, sample, length - shared, &truncated, reusable))
        return RS_NONE;
    if (truncated && !shared)
        finder->code.items[finder->code.count++] = (struct rs_code_location){.marker = RS_MARKER_TRUNCATED};
    trail->chain = *reusable ? chain : (struct rs_seen_chain){0};
    trail->truncated = truncated;

    struct rs_new_node *places = finder->places.items;
    uint32_t *path = trail->places.items, place = depth ? path[depth - 1] : RS_NONE;
    size_t end = finder->code.count;
    for (size_t at = first; at < end; at++) {
        places[at] = (struct rs_new_node){place, (uint32_t)(first + end - 1 - at)};
        path[depth++] = place = (uint32_t)at;
    }
    finder->places.count = end;
    trail->places.count = depth;
    return place;
}

static uint32_t path_hash(uint32_t parents_hash, uint32_t location)
{
    return (uint32_t)rs_hash_pair(parents_hash, location);
}

static void search_tree(struct rs_stack_finder *finder, const struct rs_stack_tree *tree, struct rs_found_stacks *found)
{
    struct rs_new_node *places = finder->places.items;
    const uint8_t *depths = finder->depths.items;
    const uint64_t barren = finder->barren_depths;
    uint32_t *nodes = finder->numbers.items, known = (uint32_t)tree->nodes.count, new_count = 0;
    int32_t gains[DEPTHS] = {0}; /* a search that had to wait costs about as much as five needless fetches */
    for (size_t i = 0, count = finder->places.count; i < count; i++) {
        if (i + AHEAD < count && !(barren >> depths[i + AHEAD] & 1))
            rs_index_prefetch(&tree->index, places[i + AHEAD].hash);
        if (i + AHEAD / 2 < count && !(barren >> depths[i + AHEAD / 2] & 1))
            rs_stack_tree_prefetch(tree, places[i + AHEAD / 2].hash);
        struct rs_new_node place = places[i];
        place.parent = place.parent == RS_NONE ? RS_NONE : nodes[place.parent];
        bool may_be_known = place.parent < known || place.parent == RS_NONE;
        gains[depths[i]] += may_be_known ? 4 : -1;
        nodes[i] = may_be_known ? rs_stack_tree_find(tree, place.parent, place.location, place.hash) : RS_NONE;
        if (nodes[i] == RS_NONE) {
            nodes[i] = known + new_count;
            places[new_count++] = place;
        }
    }
    finder->barren_depths = 0;
    for (int depth = 0; depth < DEPTHS; depth++)
        finder->barren_depths |= (uint64_t)(gains[depth] < 0) << depth;
    *found = (struct rs_found_stacks){known, new_count, places};
}

static bool search_places(struct rs_stack_finder *finder, struct rs_found_stacks *found)
{
    struct rs_stacks *stacks = finder->stacks;
    size_t count = finder->places.count;
    if (!rs_vector_reserve(&finder->numbers, count + 1) || !rs_vector_reserve(&finder->depths, count + 1) ||
        !rs_locations_find(&stacks->locations, finder->code.items, count, finder->numbers.items))
        return false;
    struct rs_new_node *places = finder->places.items;
    uint32_t *numbers = finder->numbers.items;
    uint8_t *depths = finder->depths.items;
    for (size_t i = 0; i < count; i++) {
        uint32_t parent = places[i].parent;
        places[i].location = numbers[places[i].location];
        places[i].hash = path_hash(parent == RS_NONE ? 0 : places[parent].hash, places[i].location);
        depths[i] = parent == RS_NONE ? 0 : RS_MIN(depths[parent] + 1, DEPTHS - 1);
    }

    pthread_rwlock_rdlock(&stacks->storage_lock);
    struct rs_stack_tree tree = {
        .nodes = {stacks->tree.nodes.items, __atomic_load_n(&stacks->published, __ATOMIC_ACQUIRE)},
        .index = {stacks->tree.index.slots, stacks->tree.index.mask},
    };
    bool has_numbers = count < RS_NONE - tree.nodes.count;
    if (has_numbers)
        search_tree(finder, &tree, found);
    pthread_rwlock_unlock(&stacks->storage_lock);
    return has_numbers;
}

/* Never 0. */
static inline uint64_t fingerprint_of(const struct rs_pipeline_item *sample, struct recent_task tasks[TASKS])
{
    const struct rs_space *user = sample->task.user, *kernel = sample->task.kernel;
    struct recent_task *task = &tasks[((uintptr_t)user * UINT64_C(0x9e3779b97f4a7c15) >> 56) % TASKS];
    if (RS_UNLIKELY(task->user != user || task->kernel != kernel))
        *task = (struct recent_task){user, kernel, rs_hash_pair(rs_space_serial(user), rs_space_serial(kernel))};
    uint64_t hash = rs_hash_pair(task->hash ^ sample->ip, (uint64_t)sample->chain_length << 16 | sample->record->misc);
    const uint64_t *entry = sample->chain;
    size_t left = sample->chain_length;
    /* Two at once, as each multiplication waits for the one before. */
    uint64_t other = hash;
    for (; left >= 4; left -= 4, entry += 4) {
        hash = rs_hash_pair(hash ^ entry[0], entry[1]);
        other = rs_hash_pair(other ^ entry[2], entry[3]);
    }
    for (; left; left--)
        hash = rs_hash_pair(hash ^ *entry++, 0);
    return (sample->chain_length >= 4 ? rs_hash_pair(hash, other) : hash) | UINT64_C(1) << 63;
}

static void take_fingerprints(struct rs_stack_finder *finder, const struct rs_pipeline_batch *batch,
                              const bool *every_stack)
{
    struct recent_task tasks[TASKS] = {0};
    uint64_t *fingerprint = finder->fingerprints.items;
    for (const struct rs_pipeline_item *item = batch->items, *end = item + batch->count; item < end; item++) {
        bool is_wanted = item->record->type == PERF_RECORD_SAMPLE && (item->kept || every_stack[item->event]);
        *fingerprint = is_wanted ? fingerprint_of(item, tasks) : 0;
        rs_prefetch(&finder->recent[*fingerprint++ % RECENT_STACKS]);
    }
}

/* Sets the nodes of the stacks that are remembered, and lists the others. */
static void recall(struct rs_stack_finder *finder, size_t count)
{
    const uint64_t *fingerprints = finder->fingerprints.items;
    uint32_t *nodes = finder->nodes.items;
    struct wanted *wanted = finder->wanted.items;
    for (uint32_t i = 0; i < count; i++) {
        const struct recent_stack *recent = &finder->recent[fingerprints[i] % RECENT_STACKS];
        nodes[i] = fingerprints[i] ? recent->node : RS_NONE;
        wanted->item = i;
        wanted += fingerprints[i] && recent->fingerprint != fingerprints[i];
    }
    finder->wanted.count = (size_t)(wanted - finder->wanted.items);
}

static struct rs_stack_finder *begin_batch(struct rs_stacks *stacks, unsigned worker,
                                           const struct rs_pipeline_batch *batch)
{
    if (!stacks->finders[worker] && !(stacks->finders[worker] = rs_array_new(1, sizeof *stacks->finders[worker])))
        return NULL;
    struct rs_stack_finder *finder = stacks->finders[worker];
    finder->stacks = stacks;
    finder->batch = batch->number;
    finder->code.count = finder->places.count = finder->wanted.count = 0;
    for (size_t i = 0; i < TRAILS; i++)
        finder->trails[i].chain.length = 0;
    size_t room = batch->count + 1;
    bool ok = rs_vector_reserve(&finder->fingerprints, room) && rs_vector_reserve(&finder->nodes, room) &&
              rs_vector_reserve(&finder->wanted, room);
    return ok ? finder : NULL;
}

const uint32_t *rs_stacks_search(struct rs_stacks *stacks, unsigned worker, const struct rs_pipeline_batch *batch,
                                 const bool *every_stack, struct rs_found_stacks *found)
{
    struct rs_stack_finder *finder = begin_batch(stacks, worker, batch);
    if (!finder)
        return NULL;
    take_fingerprints(finder, batch, every_stack);
    recall(finder, batch->count);
    uint64_t *fingerprints = finder->fingerprints.items;
    struct wanted *all = finder->wanted.items, *end = all + finder->wanted.count;
    for (struct wanted *wanted = all; wanted < end; wanted++) {
        const struct rs_pipeline_item *sample = &batch->items[wanted->item];
        bool reusable = true;
        wanted->place = (sample->chain_length ? add_places : add_lone_place)(finder, sample, &reusable);
        if (wanted->place == RS_NONE)
            return NULL;
        fingerprints[wanted->item] = reusable ? fingerprints[wanted->item] : 0;
    }
    if (!search_places(finder, found))
        return NULL;
    for (const struct wanted *wanted = all; wanted < end; wanted++) {
        uint32_t node = finder->nodes.items[wanted->item] = finder->numbers.items[wanted->place];
        uint64_t fingerprint = fingerprints[wanted->item];
        if (node < found->known && fingerprint)
            finder->recent[fingerprint % RECENT_STACKS] = (struct recent_stack){fingerprint, node};
    }
    return finder->nodes.items;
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
