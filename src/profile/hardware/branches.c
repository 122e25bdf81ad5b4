/* SPDX-License-Identifier: MIT */
#include <inttypes.h>

#include "base/text.h"
#include "pipeline/frames.h"
#include "profile/hardware/hardware.h"
#include "profile/hardware/weighing.h"

#define PENDING "(branch)"

enum fact {
    DSO,
    SYMBOL,
    ADDRESS,
    LINE,
    FACT_COUNT
};

static const char *const label_names[2][FACT_COUNT] = {
    {"dso_from", "symbol_from", "addr_from", "srcline_from"},
    {"dso_to", "symbol_to", "addr_to", "srcline_to"},
};

struct branch {
    struct rs_code_location ends[2];
};

struct branches {
    struct rs_totals *totals;
    unsigned wanted[2]; /* for each end, a bit for each fact */
    bool wants_cycles;
    RS_VECTOR(struct branch) list;
    struct rs_map numbers; /* by the hash of both ends: a place in `list`, plus one */
    struct rs_map rows;    /* by that of the ends, the flags and the sample's context: a row, plus one */
    struct rs_buffer text;
};

static int start(void *state, struct rs_totals *totals, const void *settings RS_UNUSED, struct rs_error *error)
{
    struct branches *self = state;
    if (!rs_some_event_has_fields(totals, PERF_SAMPLE_BRANCH_STACK))
        return rs_fail(error, ENODATA, "the recording has no branches; record with -b, on a CPU that keeps them");
    self->totals = totals;
    self->wants_cycles = rs_totals_wants_label(totals, "cycles");
    for (size_t end = 0; end < 2; end++)
        for (enum fact fact = 0; fact < FACT_COUNT; fact++)
            self->wanted[end] |= (unsigned)rs_totals_wants_label(totals, label_names[end][fact]) << fact;
    for (uint32_t i = 0; i < totals->header->events.count; i++)
        if (rs_event_has_fields(totals, i, PERF_SAMPLE_BRANCH_STACK))
            totals->events.items[i].weighing = RS_WEIGHING_BRANCHES;
    return 1;
}

/*
 * A branch may cross into the kernel, so the sample's mode does not tell where its ends are. *last is a user mapping:
 * old recorders gave the kernel's one every address.
 */
static const struct rs_mapping *find_mapping(const struct rs_pipeline_item *item, const struct rs_mapping **last,
                                             uint64_t address)
{
    if (*last && address >= (*last)->start && address < (*last)->end)
        return *last;
    unsigned mode = item->record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    if (!address || mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
        return NULL;
    *last = rs_space_find(item->task.user, address);
    return *last ? *last : rs_space_find(item->task.kernel, address);
}

static struct rs_code_location locate(const struct rs_totals *totals, const struct rs_mapping *mapping,
                                      uint64_t address, uint64_t time)
{
    if (!mapping)
        return (struct rs_code_location){.offset = address};
    uint64_t offset = rs_mapping_offset(mapping, address);
    return (struct rs_code_location){mapping->object, offset,
                                     rs_symbolizer_epoch(rs_totals_symbolizer(totals), mapping->object, offset, time)};
}

static uint64_t hash_end(uint64_t hash, const struct rs_code_location *end)
{
    return rs_hash_pair(rs_hash_pair(hash ^ (uintptr_t)end->object, end->epoch), end->offset);
}

static bool label_branch(struct branches *self, const struct perf_branch_entry *entry, const struct branch *branch,
                         uint64_t hash, uint32_t *labels)
{
    struct rs_totals *totals = self->totals;
    bool is_mispredicted = entry->mispred && !entry->predicted;
    if (!rs_totals_label(totals, labels, (struct rs_label){"mispredict", is_mispredicted ? "Y" : "N"}) ||
        !rs_totals_label(totals, labels, (struct rs_label){"in_tx", entry->in_tx ? "T" : "."}) ||
        !rs_totals_label(totals, labels, (struct rs_label){"abort", entry->abort ? "A" : "."}) ||
        (entry->cycles && !rs_totals_label(totals, labels, (struct rs_label){"cycles", .number = entry->cycles})))
        return false;
    if (!self->wanted[0] && !self->wanted[1])
        return true;
    const struct branch *known = rs_map_item(&self->numbers, hash, &self->list, *branch);
    if (!known)
        return false;
    *labels = rs_labels_add(&totals->labels, *labels, (struct rs_label){PENDING, .number = known - self->list.items});
    return *labels != RS_NONE;
}

static bool add_sample(void *state, struct rs_totals *totals, struct rs_analysed_sample *analysed)
{
    struct branches *self = state;
    const struct rs_pipeline_item *item = analysed->item;
    struct rs_sample sample;
    rs_leave_out(totals, analysed);
    if (!rs_decode_with_fields(totals, item, PERF_SAMPLE_BRANCH_STACK, &sample))
        return true;
    rs_event_count(&totals->events.items[item->event], 1, sample.branch_count);
    if (!item->kept)
        return true;
    struct rs_circumstances when = rs_circumstances_of(item, analysed->labels);
    uint32_t context = rs_totals_context(totals, &when);
    const struct rs_mapping *last = NULL;
    for (uint32_t i = 0; context != RS_NONE && i < sample.branch_count; i++) {
        const struct perf_branch_entry *entry = &sample.branches[i];
        const struct rs_mapping *source = find_mapping(item, &last, entry->from);
        const struct rs_mapping *target = find_mapping(item, &last, entry->to);
        struct branch branch = {
            {locate(totals, source, entry->from, item->time), locate(totals, target, entry->to, item->time)}};
        uint64_t ends = hash_end(hash_end(0, &branch.ends[0]), &branch.ends[1]);
        uint64_t flags = (self->wants_cycles ? (uint64_t)entry->cycles << 4 : 0) | (uint64_t)entry->abort << 3 |
                         (uint64_t)entry->in_tx << 2 | (uint64_t)entry->predicted << 1 | entry->mispred;
        struct rs_map_entry *row = rs_map_insert(&self->rows, rs_hash_pair(ends, flags << 32 | context));
        when.labels = analysed->labels;
        if (row && !row->value && label_branch(self, entry, &branch, ends, &when.labels))
            row->value = rs_totals_row(totals, &when, rs_stacks_of_code(&totals->stacks, &branch.ends[1], target)) + 1;
        if (!row || !row->value ||
            !rs_totals_add(totals, (struct rs_profile_moment){item->time, 1, (uint32_t)row->value - 1, item->cpu}, 1))
            return false;
    }
    return context != RS_NONE;
}

static bool finish(void *state, struct rs_totals *totals RS_UNUSED, bool forget_stacks RS_UNUSED)
{
    struct branches *self = state;
    rs_map_free(&self->rows);
    rs_map_free(&self->numbers);
    return true;
}

/* Leaves the text in self->text, and gives what tells the place from others of that name. */
static uint64_t describe(struct branches *self, const struct rs_code_location *end, const struct rs_symbol *symbol,
                         enum fact fact)
{
    const struct rs_source_frame *function = &symbol->function;
    const char *module = end->object ? end->object->name : "[unknown]";
    struct rs_buffer *text = &self->text;
    text->size = 0;
    if (fact == DSO) {
        rs_buffer_text(text, module);
        return 0;
    }
    if (fact == LINE && function->file) {
        rs_buffer_printf(text, "%s:%u", rs_base_name(function->file), function->line);
        return rs_hash_bytes(function->file, strlen(function->file), 0);
    }
    if (!function->name)
        rs_buffer_printf(text, "%#.16" PRIx64, end->offset);
    else if (fact == SYMBOL || end->offset == symbol->start)
        rs_buffer_text(text, function->name);
    else
        rs_buffer_printf(text, "%s+%#" PRIx64, function->name, end->offset - symbol->start);
    bool is_recompiled = end->object && end->object->kind == RS_OBJECT_JIT;
    return rs_hash_bytes(module, strlen(module), function->name && !is_recompiled ? symbol->start : 0);
}

static bool is_in_kernel(const struct rs_code_location *end)
{
    return end->object ? end->object->kind >= RS_OBJECT_KERNEL && end->object->kind <= RS_OBJECT_KSYMBOL
                       : end->offset >> 63;
}

static bool name_branch(void *state, size_t number, uint32_t *labels)
{
    struct branches *self = state;
    for (size_t side = 0; side < 2; side++) {
        const struct rs_code_location *end = &self->list.items[number].ends[side];
        unsigned wanted = self->wanted[side];
        struct rs_symbol symbol = {0};
        if (end->object && wanted > 1U << DSO &&
            rs_symbolize(rs_totals_symbolizer(self->totals), end->object, end->epoch, end->offset,
                         wanted & 1U << LINE ? RS_SYMBOLIZE_LINES : 0, &symbol) < 0)
            return false;
        for (enum fact fact = 0; fact < FACT_COUNT; fact++) {
            if (!(wanted & 1U << fact))
                continue;
            uint64_t identity = describe(self, end, &symbol, fact);
            struct rs_label label = rs_place_label(label_names[side][fact], rs_buffer_string(&self->text), identity,
                                                   fact != DSO && is_in_kernel(end));
            if (self->text.failed || !rs_totals_label(self->totals, labels, label))
                return false;
        }
    }
    return true;
}

static bool publish(void *state, struct rs_profile *profile, const struct rs_renumbering *numbers RS_UNUSED)
{
    struct branches *self = state;
    bool ok = rs_name_pending_labels(self->totals, profile, PENDING, name_branch, self);
    rs_vector_free(&self->list);
    return ok;
}

static void release(void *state)
{
    struct branches *self = state;
    finish(self, NULL, true);
    rs_vector_free(&self->list);
    rs_buffer_free(&self->text);
}

const struct rs_analyser rs_branch_analyser = {
    sizeof(struct branches), start, NULL, add_sample, finish, publish, release,
};
