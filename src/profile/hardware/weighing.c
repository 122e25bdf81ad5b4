/* SPDX-License-Identifier: MIT */
#include "profile/hardware/weighing.h"

#include "profile/hardware/hardware.h"

bool rs_event_has_fields(const struct rs_totals *totals, uint32_t event, uint64_t fields)
{
    return totals->events.items[event].role == RS_ROLE_MEASURE &&
           (totals->header->events.items[event].attr.sample_type & fields);
}

bool rs_some_event_has_fields(const struct rs_totals *totals, uint64_t fields)
{
    for (uint32_t i = 0; i < totals->header->events.count; i++)
        if (rs_event_has_fields(totals, i, fields))
            return true;
    return false;
}

bool rs_decode_with_fields(const struct rs_totals *totals, const struct rs_pipeline_item *item, uint64_t fields,
                           struct rs_sample *sample)
{
    return rs_event_has_fields(totals, item->event, fields) &&
           rs_sample_decode(&totals->header->events.items[item->layout_event].layout, item->record, sample, NULL) >=
               0 &&
           (sample->fields & fields);
}

void rs_leave_out(const struct rs_totals *totals, struct rs_analysed_sample *sample)
{
    sample->is_claimed |= totals->events.items[sample->item->event].role == RS_ROLE_MEASURE;
}

uint64_t rs_sample_weight(const struct rs_sample *sample)
{
    if (sample->fields & PERF_SAMPLE_WEIGHT_STRUCT)
        return (uint32_t)sample->weight;
    return sample->fields & PERF_SAMPLE_WEIGHT ? sample->weight : 0;
}

bool rs_name_pending_labels(struct rs_totals *totals, struct rs_profile *profile, const char *pending,
                            bool (*name)(void *state, size_t number, uint32_t *labels), void *state)
{
    /* By set, as many threads may share one. */
    uint32_t *named = rs_array_new(totals->labels.sets.nodes.count + 1, sizeof *named);
    bool ok = named != NULL;
    for (size_t i = 0; ok && i < profile->contexts.count; i++) {
        uint32_t *labels = &profile->contexts.items[i].labels, given = *labels;
        const struct rs_label *label = named[given] ? NULL : rs_labels_find(&totals->labels, given, pending);
        /* Where the number can be taken off, the places that get the same names come to the same set. */
        if (label && label == &totals->labels.labels.items[totals->labels.sets.nodes.items[given - 1].frame])
            *labels = totals->labels.sets.nodes.items[given - 1].parent + 1;
        if (label && (ok = name(state, (size_t)label->number, labels)))
            named[given] = *labels;
        *labels = named[given] ? named[given] : given;
    }
    free(named);
    return ok;
}

static int start(void *state RS_UNUSED, struct rs_totals *totals, const void *settings RS_UNUSED,
                 struct rs_error *error RS_UNUSED)
{
    return rs_some_event_has_fields(totals, PERF_SAMPLE_WEIGHT_TYPE);
}

static bool label_weights(void *state RS_UNUSED, struct rs_totals *totals, struct rs_analysed_sample *analysed)
{
    struct rs_sample sample;
    if (!analysed->item->kept || !rs_decode_with_fields(totals, analysed->item, PERF_SAMPLE_WEIGHT_TYPE, &sample))
        return true;
    uint64_t parts = sample.fields & PERF_SAMPLE_WEIGHT_STRUCT ? sample.weight : 0;
    const int64_t values[] = {(int64_t)rs_sample_weight(&sample), (uint16_t)(parts >> 32), (uint16_t)(parts >> 48)};
    static const struct {
        const char *name;
        unsigned value;
    } labels[] = {
        {"weight", 0},      {"local_weight", 0},      {"ins_lat", 1},    {"local_ins_lat", 1},
        {"p_stage_cyc", 2}, {"local_p_stage_cyc", 2}, {"retire_lat", 2}, {"local_retire_lat", 2},
    };
    bool ok = true;
    for (size_t i = 0; ok && i < RS_COUNT_OF(labels); i++)
        ok = rs_totals_label(totals, &analysed->labels,
                             (struct rs_label){labels[i].name, NULL, values[labels[i].value]});
    return ok;
}

const struct rs_analyser rs_weight_analyser = {.start = start, .sample = label_weights};
