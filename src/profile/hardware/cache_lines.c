/* SPDX-License-Identifier: MIT */
#include "profile/hardware/cache_lines.h"

#include "profile/hardware/weighing.h"

enum {
    /* One kind of sharing is not mentioned beside another that is this many times as common. */
    NEGLIGIBLE = 10
};

/* A sampled load or store. Most lines are never contended, so nothing is added up until the end. */
struct access {
    uint64_t line; /* a hash of its memory and position */
    uint64_t address, source;
    uint32_t place, stack, thread, cpu, weight;
};

struct search {
    struct rs_totals *totals;
    struct rs_cache_lines *result;
    RS_VECTOR(struct access) accesses;
    /* One for each mapping that is touched; an access has the address within it. */
    RS_VECTOR(struct rs_data_place) places;
    struct rs_map place_numbers; /* plus one */
    struct rs_map contended;     /* by line: its index in the result */
    struct rs_variable_sites sites;
};

static void free_result(void *result)
{
    struct rs_cache_lines *lines = result;
    if (!lines)
        return;
    rs_vector_free(&lines->lines);
    rs_vector_free(&lines->accesses);
    rs_variables_free(&lines->variables);
    free(lines);
}

static int start(void *state, struct rs_totals *totals, const void *settings, struct rs_error *error)
{
    struct search *self = state;
    if (!rs_some_event_has_fields(totals, PERF_SAMPLE_DATA_SRC) || !rs_some_event_has_fields(totals, PERF_SAMPLE_ADDR))
        return rs_fail(error, ENODATA,
                       "the recording has no memory accesses; 'ringside c2c --help' says how to record them");
    if (!(self->result = calloc(1, sizeof *self->result)))
        return rs_fail_memory(error);
    self->totals = totals;
    self->result->settings = *(const struct rs_cache_line_settings *)settings;
    return 1;
}

void rs_access_counts_add(struct rs_access_counts *sum, const struct rs_access_counts *part)
{
    sum->loads += part->loads;
    sum->stores += part->stores;
    sum->locked += part->locked;
    for (size_t i = 0; i < RS_TRANSFER_NONE; i++)
        sum->transfers[i] += part->transfers[i];
    sum->contended += part->contended;
    sum->contended_weight += part->contended_weight;
}

/* True if it counts as contention. */
static bool count(const struct search *self, struct rs_access_counts *counts, const struct access *access)
{
    enum rs_transfer transfer = rs_transfer_of(access->source);
    bool is_load = access->source & PERF_MEM_OP_LOAD, is_contended = self->result->settings.transfers >> transfer & 1;
    counts->loads += is_load;
    counts->stores += !is_load;
    counts->locked += (access->source & PERF_MEM_S(LOCK, LOCKED)) != 0;
    if (transfer != RS_TRANSFER_NONE)
        counts->transfers[transfer]++;
    counts->contended += is_contended;
    counts->contended_weight += is_contended ? access->weight : 0;
    return is_contended;
}

static uint32_t intern_place(struct search *self, const struct rs_data_place *place)
{
    uint64_t code = rs_hash_pair((uintptr_t)place->site.file + place->site.code_offset,
                                 place->site.file ? place->address - place->site.distance : place->in_kernel);
    const struct rs_data_place *known =
        rs_map_item(&self->place_numbers, rs_hash_pair(code, (uintptr_t)place->object), &self->places, *place);
    return known ? (uint32_t)(known - self->places.items) : RS_NONE;
}

static bool add_sample(void *state, struct rs_totals *totals, struct rs_analysed_sample *analysed)
{
    struct search *self = state;
    struct rs_cache_lines *result = self->result;
    const struct rs_pipeline_item *item = analysed->item;
    struct rs_sample sample;
    if (!result || !item->kept || item->is_repeat ||
        !rs_decode_with_fields(totals, item, PERF_SAMPLE_DATA_SRC, &sample) ||
        !(sample.data_src & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE)))
        return true;
    struct access access = {.address = sample.addr,
                            sample.data_src,
                            .stack = analysed->stack,
                            .cpu = item->cpu,
                            .weight = (uint32_t)RS_MIN(rs_sample_weight(&sample), UINT32_MAX)};
    result->has_snoops |=
        (sample.data_src >> PERF_MEM_SNOOP_SHIFT & 30) || (sample.data_src >> PERF_MEM_SNOOPX_SHIFT & 3);
    if (!sample.addr) {
        /* As in perf, it is a load or a store, and no more is known. */
        access.source &= PERF_MEM_OP_LOAD | PERF_MEM_S(LOCK, LOCKED);
        result->without_address++;
    }
    bool is_contended = count(self, &result->all, &access);
    if (!sample.addr)
        return true;
    struct rs_data_place place = rs_data_place_of(&self->sites, item, sample.addr);
    uint64_t mask = ~(uint64_t)(result->settings.line_size - 1);
    access.line = rs_hash_pair(place.memory, place.position & mask);
    access.place = intern_place(self, &place);
    access.thread = rs_totals_thread(totals, item->task.thread);
    if (is_contended && !rs_map_find(&self->contended, access.line)) {
        struct rs_map_entry *entry = rs_map_insert(&self->contended, access.line);
        if (!entry || !rs_vector_push(&result->lines, (struct rs_cache_line){sample.addr & mask}))
            return false;
        entry->value = result->lines.count - 1;
    }
    return access.place != RS_NONE && access.thread != RS_NONE && rs_vector_push(&self->accesses, access);
}

/* Keeps the accesses to contended lines. From here on their `line` is its index. */
static bool finish(void *state, struct rs_totals *totals, bool forget_stacks RS_UNUSED)
{
    struct search *self = state;
    size_t kept = 0;
    for (size_t i = 0; i < self->accesses.count; i++) {
        struct access access = self->accesses.items[i];
        const struct rs_map_entry *line = rs_map_find(&self->contended, access.line);
        if (!line)
            continue;
        access.line = line->value;
        self->accesses.items[kept++] = access;
        if (!rs_totals_keep_stack(totals, access.stack))
            return false;
    }
    self->accesses.count = kept;
    return true;
}

/* Counts `value` for a line the first time that it comes. */
static bool count_once(struct rs_map *seen, uint64_t line, uint64_t value, uint32_t *count)
{
    size_t before = seen->count;
    bool ok = rs_map_insert(seen, rs_hash_pair(line, value)) != NULL;
    *count += seen->count > before;
    return ok;
}

static bool name_access(const struct search *self, const struct access *access, struct rs_data_name *name)
{
    struct rs_data_place place = self->places.items[access->place];
    place.site.distance += access->address - place.address;
    place.address = access->address;
    return rs_data_place_name(&place, &self->result->variables, rs_totals_symbolizer(self->totals), name);
}

static bool add_up(struct search *self, const struct rs_profile *profile, const struct rs_renumbering *numbers)
{
    struct rs_cache_lines *result = self->result;
    struct rs_map groups = {0}, cpus = {0}, threads = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < self->accesses.count; i++) {
        const struct access *access = &self->accesses.items[i];
        struct rs_cache_line *line = &result->lines.items[access->line];
        struct rs_line_access group = {(uint32_t)access->line,
                                       (uint32_t)(access->address & (result->settings.line_size - 1)),
                                       rs_renumbered_stack(numbers, access->stack), numbers->threads[access->thread]};
        uint64_t thread = rs_thread_key(&profile->threads.items[group.thread]);
        struct rs_map_entry *entry =
            rs_map_insert(&groups, rs_hash_pair(rs_hash_pair(access->line << 32 | group.offset, group.stack), thread));
        ok = entry && count_once(&threads, access->line, thread, &line->threads) &&
             (access->cpu == RS_NONE || count_once(&cpus, access->line, access->cpu, &line->cpus)) &&
             (entry->value || (name_access(self, access, &group.name) && rs_vector_push(&result->accesses, group)));
        if (!ok)
            break;
        entry->value = entry->value ? entry->value : result->accesses.count;
        /* A thread goes by its last name. */
        result->accesses.items[entry->value - 1].thread = group.thread;
        count(self, &result->accesses.items[entry->value - 1].counts, access);
        count(self, &line->counts, access);
    }
    rs_map_free(&groups);
    rs_map_free(&cpus);
    rs_map_free(&threads);
    return ok;
}

static int compare_accesses(const void *left, const void *right)
{
    const struct rs_line_access *a = left, *b = right;
    return a->line != b->line       ? RS_COMPARE(a->line, b->line)
           : a->offset != b->offset ? RS_COMPARE(a->offset, b->offset)
           : a->stack != b->stack   ? RS_COMPARE(a->stack, b->stack)
                                    : RS_COMPARE(a->thread, b->thread);
}

static int compare_lines(const void *left, const void *right)
{
    const struct rs_cache_line *a = left, *b = right;
    return a->counts.contended != b->counts.contended ? RS_COMPARE(b->counts.contended, a->counts.contended)
                                                      : RS_COMPARE(a->accesses, b->accesses);
}

/* Enough to tell whether some thread other than a given one has written. */
struct writers {
    uint64_t first;
    bool has_one, has_several;
};

static struct writers find_writers(const struct rs_profile *profile, const struct rs_line_access *accesses,
                                   size_t count)
{
    struct writers writers = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t thread = rs_thread_key(&profile->threads.items[accesses[i].thread]);
        if (accesses[i].counts.stores || accesses[i].counts.locked)
            writers =
                (struct writers){thread, true, writers.has_several || (writers.has_one && writers.first != thread)};
    }
    return writers;
}

static bool has_other(struct writers writers, uint64_t thread)
{
    return writers.has_several || (writers.has_one && writers.first != thread);
}

static enum rs_sharing judge(const struct rs_profile *profile, const struct rs_cache_line *line)
{
    const struct rs_line_access *accesses = line->accesses;
    struct writers of_line = find_writers(profile, accesses, line->access_count);
    uint64_t needed = 0, needless = 0;
    for (size_t first = 0, end; first < line->access_count; first = end) {
        for (end = first + 1; end < line->access_count && accesses[end].offset == accesses[first].offset;)
            end++;
        struct writers of_offset = find_writers(profile, accesses + first, end - first);
        for (size_t i = first; i < end; i++) {
            uint64_t thread = rs_thread_key(&profile->threads.items[accesses[i].thread]);
            if (has_other(of_offset, thread))
                needed += accesses[i].counts.contended;
            else if (has_other(of_line, thread))
                needless += accesses[i].counts.contended;
        }
    }
    bool is_true = needed * NEGLIGIBLE > needless, is_false = needless * NEGLIGIBLE > needed;
    return is_true ? (is_false ? RS_SHARING_BOTH : RS_SHARING_TRUE) : is_false ? RS_SHARING_FALSE : RS_SHARING_UNKNOWN;
}

/* Only the first profile of an analysis gets a result. */
static bool publish(void *state, struct rs_profile *profile, const struct rs_renumbering *numbers)
{
    struct search *self = state;
    struct rs_cache_lines *result = self->result;
    if (!result)
        return true;
    bool ok = rs_variables_read(&result->variables, profile->header);
    rs_variables_seal(&result->variables);
    if (!ok || !add_up(self, profile, numbers))
        return false;
    rs_vector_free(&self->accesses);
    rs_vector_sort(&result->accesses, compare_accesses);
    for (size_t i = result->accesses.count; i--;) {
        struct rs_cache_line *line = &result->lines.items[result->accesses.items[i].line];
        line->accesses = &result->accesses.items[i];
        line->access_count++;
    }
    for (size_t i = 0; i < result->lines.count; i++)
        result->lines.items[i].sharing = judge(profile, &result->lines.items[i]);
    rs_vector_sort(&result->lines, compare_lines);
    self->result = NULL;
    return rs_profile_attach(profile, (struct rs_profile_result){&rs_cache_line_analyser, result, free_result});
}

static void release(void *state)
{
    struct search *self = state;
    free_result(self->result);
    rs_vector_free(&self->accesses);
    rs_vector_free(&self->places);
    rs_map_free(&self->place_numbers);
    rs_map_free(&self->contended);
}

const struct rs_analyser rs_cache_line_analyser = {
    sizeof(struct search), start, NULL, add_sample, finish, publish, release,
};
