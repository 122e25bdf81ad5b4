/* SPDX-License-Identifier: MIT */
#include <inttypes.h>

#include "profile/hardware/data_place.h"
#include "profile/hardware/data_source.h"
#include "profile/hardware/hardware.h"
#include "profile/hardware/weighing.h"

#define PENDING "(data)"
#define LINE_MASK (~UINT64_C(63))

static const char *const fact_names[RS_ACCESS_FACT_COUNT] = {"operation", "mem", "snoop", "tlb", "locked", "blocked"};

struct accesses {
    struct rs_totals *totals;
    bool wants_fact[RS_ACCESS_FACT_COUNT], wants_physical, wants_page_size;
    bool wants_address, wants_line, wants_place;
    RS_VECTOR(struct rs_data_place) places;
    struct rs_map numbers; /* by the hash of a place: its index, plus one */
    struct rs_variables variables;
    struct rs_buffer text;
    struct rs_variable_sites sites;
};

static int start(void *state, struct rs_totals *totals, const void *settings RS_UNUSED, struct rs_error *error)
{
    struct accesses *self = state;
    if (!rs_some_event_has_fields(totals, PERF_SAMPLE_DATA_SRC))
        return rs_fail(error, ENODATA,
                       "the recording has no memory accesses; record with -d -W and an event that ringside-hardware(7) "
                       "lists, or with -d -e page-faults");
    self->totals = totals;
    for (size_t i = 0; i < RS_ACCESS_FACT_COUNT; i++)
        self->wants_fact[i] = rs_totals_wants_label(totals, fact_names[i]);
    self->wants_physical = rs_totals_wants_label(totals, "phys_daddr");
    self->wants_page_size = rs_totals_wants_label(totals, "data_page_size");
    self->wants_address = rs_totals_wants_label(totals, "symbol_daddr");
    self->wants_line = rs_totals_wants_label(totals, "dcacheline");
    self->wants_place = self->wants_address || self->wants_line || rs_totals_wants_label(totals, "dso_daddr") ||
                        rs_totals_wants_label(totals, "variable");
    for (uint32_t i = 0; i < totals->header->events.count; i++)
        if (rs_event_has_fields(totals, i, PERF_SAMPLE_DATA_SRC) && !totals->events.items[i].period_is_time &&
            rs_event_has_fields(totals, i, PERF_SAMPLE_WEIGHT_TYPE))
            totals->events.items[i].weighing = RS_WEIGHING_WEIGHT;
    return 1;
}

/* The label's text is self->text, which this empties. */
static bool add_label(struct accesses *self, uint32_t *labels, struct rs_label label)
{
    label.text = rs_buffer_string(&self->text);
    bool ok = !self->text.failed && rs_totals_label(self->totals, labels, label);
    self->text.size = 0;
    return ok;
}

static void put_page_size(struct rs_buffer *out, uint64_t size)
{
    const char *unit = "BKMG";
    for (; unit[1] && size >= 1024; unit++)
        size /= 1024;
    rs_buffer_printf(out, "%" PRIu64 "%c", size, *unit);
}

static bool label_facts(struct accesses *self, const struct rs_sample *sample, uint32_t *labels)
{
    bool ok = true;
    for (enum rs_access_fact fact = 0; ok && fact < RS_ACCESS_FACT_COUNT; fact++) {
        if (!self->wants_fact[fact])
            continue;
        rs_put_access_fact(&self->text, sample->data_src, fact);
        ok = add_label(self, labels, (struct rs_label){fact_names[fact]});
    }
    if (ok && self->wants_physical && (sample->fields & PERF_SAMPLE_PHYS_ADDR)) {
        rs_buffer_printf(&self->text, "%#.16" PRIx64, sample->phys_addr);
        ok = add_label(self, labels, (struct rs_label){"phys_daddr"});
    }
    if (ok && self->wants_page_size && (sample->fields & PERF_SAMPLE_DATA_PAGE_SIZE) && sample->data_page_size) {
        put_page_size(&self->text, sample->data_page_size);
        ok = add_label(self, labels, (struct rs_label){"data_page_size"});
    }
    return ok;
}

static bool label_place(struct accesses *self, struct rs_data_place place, uint32_t *labels)
{
    uint64_t hash = rs_hash_pair(rs_hash_pair(place.memory ^ (uintptr_t)place.object, (uintptr_t)place.site.file),
                                 rs_hash_pair(place.address, place.position));
    const struct rs_data_place *known = rs_map_item(&self->numbers, hash, &self->places, place);
    if (!known)
        return false;
    struct rs_label pending = {PENDING, .number = known - self->places.items};
    return (*labels = rs_labels_add(&self->totals->labels, *labels, pending)) != RS_NONE;
}

static bool add_sample(void *state, struct rs_totals *totals, struct rs_analysed_sample *analysed)
{
    struct accesses *self = state;
    const struct rs_pipeline_item *item = analysed->item;
    struct rs_sample sample;
    if (!rs_decode_with_fields(totals, item, PERF_SAMPLE_DATA_SRC, &sample)) {
        rs_leave_out(totals, analysed);
        return true;
    }
    /* Stores mostly have no latency, and would vanish. */
    if (totals->events.items[item->event].weighing == RS_WEIGHING_WEIGHT)
        analysed->period = RS_MAX(rs_sample_weight(&sample), 1);
    return !item->kept || (label_facts(self, &sample, &analysed->labels) &&
                           (!self->wants_place ||
                            label_place(self, rs_data_place_of(&self->sites, item, sample.addr), &analysed->labels)));
}

static bool name_place(void *state, size_t number, uint32_t *labels)
{
    struct accesses *self = state;
    const struct rs_data_place *place = &self->places.items[number];
    struct rs_data_name name;
    if (!rs_data_place_name(place, &self->variables, rs_totals_symbolizer(self->totals), &name))
        return false;
    /* A variable is one in all processes that have its file. Any other address is a process's own. */
    uint64_t variable = rs_hash_bytes(name.file, strlen(name.file), place->site.distance - name.offset);
    bool is_global = name.variable && !place->in_kernel;
    if (!rs_totals_label(self->totals, labels, (struct rs_label){"dso_daddr", name.mapping}) ||
        !rs_totals_label(self->totals, labels,
                         (struct rs_label){"variable", name.variable ? name.variable : name.mapping,
                                           is_global ? (int64_t)variable : 0}))
        return false;
    if (self->wants_address) {
        if (name.variable)
            rs_buffer_printf(&self->text, "%s+0x%" PRIx64, name.variable, name.offset);
        else
            rs_buffer_printf(&self->text, "%#.16" PRIx64, place->address);
        if (!add_label(self, labels,
                       rs_place_label("symbol_daddr", NULL, is_global ? variable : place->memory, place->in_kernel)))
            return false;
    }
    if (!self->wants_line)
        return true;
    /* Memory that processes share goes by the address at which it was first seen. */
    uint64_t line = rs_hash_pair(place->memory, place->position & LINE_MASK);
    struct rs_map_entry *first = rs_map_insert(&self->numbers, line);
    if (!first)
        return false;
    first->value = first->value ? first->value : place->address & LINE_MASK;
    rs_buffer_printf(&self->text, "%#.16" PRIx64, first->value);
    return add_label(self, labels, rs_place_label("dcacheline", NULL, line, place->in_kernel));
}

static void forget(struct accesses *self)
{
    rs_vector_free(&self->places);
    rs_map_free(&self->numbers);
    rs_variables_free(&self->variables);
}

static bool publish(void *state, struct rs_profile *profile, const struct rs_renumbering *numbers RS_UNUSED)
{
    struct accesses *self = state;
    rs_map_free(&self->numbers);
    bool ok = rs_variables_read(&self->variables, profile->header);
    rs_variables_seal(&self->variables);
    ok = ok && rs_name_pending_labels(self->totals, profile, PENDING, name_place, self);
    forget(self);
    return ok;
}

static void release(void *state)
{
    struct accesses *self = state;
    forget(self);
    rs_buffer_free(&self->text);
}

const struct rs_analyser rs_access_analyser = {
    sizeof(struct accesses), start, .sample = add_sample, .publish = publish, .release = release,
};
