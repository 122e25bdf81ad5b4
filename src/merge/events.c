/* SPDX-License-Identifier: MIT */
/* Decides which events of the inputs are one event, and what its samples hold. */
#include "merge/state.h"

#include "perfdata/tracing.h"
#include "profile/core_kinds.h"
#include "profile/roles.h"
#include "unwind/chain.h"

#define FIELDS_OF_ALL                                                                                                  \
    (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD)
/* These are kept when every input has them. */
#define OPTIONAL_FIELDS                                                                                                \
    (PERF_SAMPLE_CPU | PERF_SAMPLE_CGROUP | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT |        \
     PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE |             \
     PERF_SAMPLE_CODE_PAGE_SIZE | PERF_SAMPLE_RAW)

static bool has_stacks(const struct perf_event_attr *attr)
{
    return (attr->sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER)) ||
           (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}

static bool is_generic(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_HW_CACHE;
}

/* Equal for events that count the same. Only generic events have the same numbers on every machine. */
static uint64_t kind_of(const struct rs_header_event *event, enum rs_event_role role)
{
    const struct perf_event_attr *attr = &event->attr;
    /* Machines number their kinds of core differently. */
    size_t core = rs_core_kind_length(event->name);
    uint64_t config = core ? (uint32_t)attr->config : attr->config;
    const uint64_t numbers[] = {role, attr->exclude_user, attr->exclude_kernel, is_generic(attr) ? attr->type : RS_NONE,
                                is_generic(attr) ? config : 0};
    return rs_hash_bytes(numbers, sizeof numbers,
                         rs_hash_bytes(event->name, is_generic(attr) ? core : strlen(event->name), 0));
}

static int add_event(struct rs_merge *merge, const struct rs_header_event *event, enum rs_event_role role,
                     struct rs_error *error)
{
    const struct perf_event_attr *given = &event->attr;
    struct perf_event_attr attr = {
        .size = PERF_ATTR_SIZE_VER5,
        .type = given->type,
        .config = given->config,
        .config1 = rs_header_points_at_probe(merge->input.header, given) ? 0 : given->config1,
        .config2 = given->config2,
        .bp_type = given->bp_type,
        .freq = given->freq,
        .sample_period = given->sample_period,
        .sample_type = FIELDS_OF_ALL | (given->sample_type & OPTIONAL_FIELDS),
        .exclude_user = given->exclude_user,
        .exclude_kernel = given->exclude_kernel,
        .exclude_hv = given->exclude_hv,
        .exclude_guest = given->exclude_guest,
        .precise_ip = given->precise_ip,
        .sample_id_all = 1,
        /* Each chain says for itself whether it was cut. */
        .sample_max_stack = 2 * RS_MAX_USER_FRAMES,
    };
    return rs_vector_push(&merge->roles, role) ? rs_header_add_event(&merge->header, &attr, event->name, error)
                                               : rs_fail_memory(error);
}

static void absorb_event(struct rs_merge *merge, struct rs_header_event *sum, const struct rs_header_event *event)
{
    const struct perf_event_attr *given = &event->attr;
    sum->attr.sample_type &= given->sample_type | ~(uint64_t)OPTIONAL_FIELDS;
    sum->attr.sample_type |= has_stacks(given) ? PERF_SAMPLE_CALLCHAIN : 0;
    if (sum->attr.sample_period && (sum->attr.freq != given->freq || sum->attr.sample_period != given->sample_period)) {
        rs_merge_warn(merge, "%s was sampled at another rate, so go by shares and periods, not by counts of samples",
                      event->name);
        sum->attr.freq = 1;
        sum->attr.sample_freq = 0;
    }
    bool has_branches = given->sample_type & PERF_SAMPLE_BRANCH_STACK;
    if ((has_branches && !(given->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)) ||
        (given->sample_type & (PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_AUX)))
        rs_merge_warn(merge, "the branches, registers or trace in samples of %s are left out", event->name);
}

/* The Nth event of a kind in one input is the Nth of that kind in every other. The output's event, or an errno. */
static int find_event(struct rs_merge *merge, const struct rs_header_event *event, enum rs_event_role role,
                      bool may_add, struct rs_error *error)
{
    uint64_t kind = kind_of(event, role);
    struct rs_map_entry *seen = rs_map_insert(&merge->input.events_of_kind, kind);
    struct rs_map_entry *known = seen ? rs_map_insert(&merge->event_by_kind, rs_hash_pair(kind, seen->value++)) : NULL;
    if (!known)
        return rs_fail_memory(error);
    if (known->value)
        return (int)known->value - 1;
    int added = may_add ? add_event(merge, event, role, error) : rs_fail(error, ESTALE, "it has changed");
    known->value = added < 0 ? 0 : (uint64_t)added + 1;
    return added;
}

static int map_events(struct rs_merge *merge, bool may_add, struct rs_error *error)
{
    struct rs_merge_input *input = &merge->input;
    bool has_first = false;
    for (size_t i = 0; i < input->header->events.count; i++) {
        enum rs_event_role role = rs_describe_event(input->header, i).role;
        uint32_t event = RS_NONE;
        if (role != RS_ROLE_SIDE_BAND) {
            int found = find_event(merge, &input->header->events.items[i], role, may_add, error);
            if (found < 0)
                return found;
            event = (uint32_t)found;
            input->first_event = has_first ? input->first_event : event;
            has_first = true;
        }
        if (!rs_vector_push(&input->events, event))
            return rs_fail_memory(error);
    }
    return 0;
}

int rs_merge_map_events(struct rs_merge *merge, struct rs_error *error)
{
    return map_events(merge, false, error);
}

/* A file has room for one machine's formats: those of the input with the most. */
static int offer_tracing_data(struct rs_merge *merge, struct rs_error *error)
{
    const struct rs_header *given = merge->input.header;
    if (given->tracing_data.size <= merge->header.tracing_data.size || rs_raw_is_swapped(given))
        return 0;
    return rs_tracing_data_set(&merge->header, given->tracing_data.data, given->tracing_data.size, error);
}

int rs_merge_offer_events(struct rs_merge *merge, struct rs_error *error)
{
    struct rs_merge_input *input = &merge->input;
    size_t known = merge->header.events.count;
    int result = map_events(merge, true, error);
    uint32_t *wholes = rs_find_wholes(&merge->header, true);
    if (!wholes)
        return rs_fail_memory(error);
    bool has_told = !known;
    for (size_t i = 0; result == 0 && i < input->events.count; i++) {
        uint32_t event = input->events.items[i];
        if (event == RS_NONE)
            continue;
        absorb_event(merge, &merge->header.events.items[event], &input->header->events.items[i]);
        if (!has_told && wholes[event] >= known && merge->roles.items[event] == RS_ROLE_MEASURE) {
            rs_merge_warn(merge, "no earlier input has %s, which stays an event of its own",
                          merge->header.events.items[event].name);
            has_told = true;
        }
    }
    free(wholes);
    merge->totals.has_switches |= rs_records_switches(input->header);
    return result < 0 ? result : offer_tracing_data(merge, error);
}

/* perf refuses a tracepoint that has no format, so such an event keeps only its name. */
static void settle_tracepoint(struct rs_merge *merge, struct rs_header_event *event)
{
    const struct rs_tracing_format *format = rs_tracing_format_named(&merge->header, event->name);
    if (format) {
        event->attr.config = format->id;
        return;
    }
    rs_merge_warn(merge, "samples of %s are kept without their fields: only one machine's formats fit in a file",
                  event->name);
    event->attr.type = PERF_TYPE_RAW;
    event->attr.sample_type &= ~(uint64_t)PERF_SAMPLE_RAW;
}

int rs_merge_settle_events(struct rs_merge *merge, struct rs_error *error)
{
    struct rs_header *header = &merge->header;
    if (!header->events.count)
        return rs_fail(error, EINVAL, "no input has an event that takes samples");
    /* It is in every other record too, and those all go as the first event's. */
    uint64_t common = PERF_SAMPLE_CPU;
    for (size_t i = 0; i < header->events.count; i++)
        common &= header->events.items[i].attr.sample_type;

    struct perf_event_attr *first = &header->events.items[0].attr;
    first->mmap = first->mmap2 = first->comm = first->comm_exec = first->task = 1;
    first->context_switch = merge->totals.has_switches;

    int result = 0;
    for (uint32_t i = 0; result >= 0 && i < header->events.count; i++) {
        struct rs_header_event *event = &header->events.items[i];
        event->attr.sample_type &= common | ~(uint64_t)PERF_SAMPLE_CPU;
        if (event->attr.type == PERF_TYPE_TRACEPOINT)
            settle_tracepoint(merge, event);
        result = rs_layout_init(&event->layout, &event->attr, error);
        if (result >= 0)
            result = rs_header_add_id(header, i, rs_merge_event_id(i), error);
    }
    return result;
}
