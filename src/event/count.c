/* SPDX-License-Identifier: MIT */
/* Reading counters, and scaling those that shared the PMU. */
#include "codec/layout.h"
#include "event/event.h"
#include "event/user_read.h"
#include "ring/ring.h"

/* The kernel refuses a group whose values would take more. */
#define MAX_READ_WORDS (16 * RS_KIB / sizeof(uint64_t))

static int read_values(const struct rs_event *event, const struct rs_event_cell *cell, uint64_t *words,
                       struct rs_values *values, struct rs_error *error)
{
    uint64_t format = event->layout.read_format;
    ssize_t size;
    /* ECHILD: a child is between its parent's group and its own, for a moment. */
    int attempts = 1000;
    do
        size = read(cell->fd, words, MAX_READ_WORDS * sizeof *words);
    while (size < 0 && (errno == EINTR || errno == ECHILD) && --attempts);
    if (size < 0)
        return rs_fail_errno(error, "cannot read %s", event->name);
    /* A pinned event that lost its place on the PMU reads as empty. */
    *values = (struct rs_values){0};
    if (size && rs_values_decode(format, words, (size_t)size, values) < 0)
        return rs_fail(error, EBADMSG, "the kernel gave %zd bytes for %s, which do not match its read_format", size,
                       event->name);
    return 0;
}

static struct rs_reading reading_at(const struct rs_values *values, size_t position)
{
    struct rs_value value = rs_values_at(values, position);
    return (struct rs_reading){value.value, values->time_enabled, values->time_running,
                               value.id,    value.lost,           values->count};
}

__attribute__((noinline)) static int read_by_system_call(const struct rs_event *event, const struct rs_event_cell *cell,
                                                         struct rs_reading *reading, struct rs_error *error)
{
    uint64_t words[MAX_READ_WORDS];
    struct rs_values values;
    int result = read_values(event, cell, words, &values, error);
    /* A group falls apart when its CPU goes offline or its thread exits, and each member is then alone. */
    if (result == 0)
        *reading = reading_at(&values, values.count > 1 ? cell->position : 0);
    return result;
}

int rs_event_read_raw(const struct rs_event *event, const struct rs_event_cell *cell, struct rs_reading *reading,
                      struct rs_error *error)
{
    /* The page has neither the lost count nor what children counted. */
    if (cell->own_ring && cell->counts_opener && !(event->layout.read_format & PERF_FORMAT_LOST) &&
        !event->attr.attr.inherit && rs_thread_token_is_mine(event->opener) &&
        rs_user_read(cell->own_ring->page, reading)) {
        reading->id = cell->id;
        reading->group_size = 1;
        return 0;
    }
    return read_by_system_call(event, cell, reading, error);
}

static uint64_t scale(uint64_t value, uint64_t enabled, uint64_t running)
{
    if (!running || running >= enabled)
        return value;
    long double scaled = (long double)value * enabled / running + 0.5L;
    return scaled < 0x1p64L ? (uint64_t)scaled : UINT64_MAX;
}

static void judge(struct rs_count *count)
{
    if (!count->running) {
        count->status = RS_COUNT_NEVER_RAN;
        count->coverage = 0;
    } else if (count->running < count->enabled) {
        count->status = RS_COUNT_SCALED;
        count->coverage = (double)count->running / (double)count->enabled;
    } else {
        count->status = RS_COUNT_EXACT;
        count->coverage = 1;
    }
}

/* Adds up an event's cells. Those of one thread are gathered first, as they share its time between them. */
struct total {
    struct rs_count count;
    struct rs_reading thread;
    uint64_t starved; /* the enabled time of the CPUs and threads on which it never ran */
    bool evicted;     /* a pinned cell lost its place on the PMU, and the kernel no longer gives its count */
};

static void close_thread(struct total *total)
{
    struct rs_reading *part = &total->thread;
    part->enabled = RS_MAX(part->enabled, part->running);
    total->count.value += scale(part->value, part->enabled, part->running);
    total->count.raw += part->value;
    total->count.enabled += part->enabled;
    total->count.running += part->running;
    total->count.lost += part->lost;
    total->starved += part->running ? 0 : part->enabled;
    *part = (struct rs_reading){0};
}

static void add_cell(struct total *total, const struct rs_event *event, const struct rs_event_cell *cell,
                     struct rs_reading reading)
{
    rs_reading_add(&reading, &cell->carried);
    if (cell->tid == RS_ANY_THREAD || cell->cpu == rs_cpus_at(event->rows, 0))
        close_thread(total);
    /* Each of a thread's cells is enabled whenever the thread runs, but runs only while it is on that CPU. */
    uint64_t enabled = RS_MAX(total->thread.enabled, reading.enabled);
    rs_reading_add(&total->thread, &reading);
    total->thread.enabled = enabled;
}

/* The kernel's own events need no counter, so they wait only for a group that does. */
static bool can_be_multiplexed(const struct rs_event *event)
{
    for (event = event->leader; event; event = event->next_member) {
        uint32_t type = event->attr.attr.type;
        if (type != PERF_TYPE_SOFTWARE && type != PERF_TYPE_TRACEPOINT && type != PERF_TYPE_BREAKPOINT && !event->probe)
            return true;
    }
    return false;
}

static void call_exact(struct rs_count *count)
{
    count->status = RS_COUNT_EXACT;
    count->value = count->raw;
    count->coverage = 1;
}

static struct rs_count finish_total(struct total *total, const struct rs_event *event)
{
    close_thread(total);
    struct rs_count count = total->count;
    if (total->evicted)
        return (struct rs_count){.enabled = count.enabled, .status = RS_COUNT_NEVER_RAN};
    count.value = scale(count.value, count.enabled, count.enabled - total->starved);
    judge(&count);
    /* Times also differ because cells start, stop and are read one after another. That must not bend an exact count. */
    if (rs_words_for_times(event->layout.read_format) < 2 ||
        (count.status == RS_COUNT_SCALED && !can_be_multiplexed(event)))
        call_exact(&count);
    return count;
}

static int read_into(struct total *total, const struct rs_event *event, const struct rs_event_cell *cell,
                     struct rs_error *error)
{
    struct rs_reading reading = {0};
    int result = cell->fd >= 0 ? rs_event_read_raw(event, cell, &reading, error) : 0;
    total->evicted |= cell->fd >= 0 && !reading.group_size;
    add_cell(total, event, cell, reading);
    return result;
}

/* Turns a cell's number, or RS_ALL_CELLS, into a range. */
static int select_cells(const struct rs_event *event, size_t cell, size_t *first, size_t *end, struct rs_error *error)
{
    *first = cell == RS_ALL_CELLS ? 0 : cell;
    *end = cell == RS_ALL_CELLS ? event->cells.count : cell + 1;
    if (!event->rows)
        return rs_fail(error, EBADF, "cannot read %s: it is not open", event->name);
    if (*end > event->cells.count)
        return rs_fail(error, EINVAL, "%s has %zu cells, so none is number %zu", event->name, event->cells.count, cell);
    return 0;
}

int rs_event_read_cell(const struct rs_event *event, size_t cell, struct rs_count *count, struct rs_error *error)
{
    size_t at, end;
    struct total total = {0};
    int result = select_cells(event, cell, &at, &end, error);
    for (; result == 0 && at < end; at++)
        result = read_into(&total, event, &event->cells.items[at], error);
    *count = result == 0 ? finish_total(&total, event) : (struct rs_count){0};
    return result;
}

int rs_event_read(const struct rs_event *event, struct rs_count *count, struct rs_error *error)
{
    return rs_event_read_cell(event, RS_ALL_CELLS, count, error);
}

static int read_group_into(struct total *totals, const struct rs_event *leader, size_t index, struct rs_error *error)
{
    const struct rs_event_cell *first = &leader->cells.items[index];
    uint64_t words[MAX_READ_WORDS];
    struct rs_values values = {0};
    int result = 0;
    if (first->fd >= 0 && leader->layout.read_format & PERF_FORMAT_GROUP)
        result = read_values(leader, first, words, &values, error);
    bool together = values.count && values.count == first->group_size;

    for (const struct rs_event *event = leader; event && result == 0; event = event->next_member, totals++) {
        const struct rs_event_cell *cell = rs_event_find_cell(event, first->cpu, rs_event_column_of(leader, index));
        /* The group's times are its leader's, and do not hold for a member that is disabled. */
        if (cell && together && cell->fd >= 0 && (event == leader || event->enabled))
            add_cell(totals, event, cell, reading_at(&values, cell->position));
        else if (cell)
            result = read_into(totals, event, cell, error);
    }
    return result;
}

int rs_event_read_group(const struct rs_event *leader, size_t cell, struct rs_count *counts, size_t capacity,
                        struct rs_error *error)
{
    if (leader->leader != leader)
        return rs_fail(error, EINVAL, "%s does not lead its group; read %s", leader->name, leader->leader->name);
    size_t size = 1;
    for (const struct rs_event *event = leader->next_member; event; event = event->next_member)
        size++;
    if (capacity < size)
        return rs_fail(error, ENOSPC, "the group of %s has %zu events, and there is room for %zu", leader->name, size,
                       capacity);
    struct total few[8] = {0};
    struct total *totals = size <= RS_COUNT_OF(few) ? few : calloc(size, sizeof *totals);
    if (!totals)
        return rs_fail_memory(error);

    size_t at, end;
    int result = select_cells(leader, cell, &at, &end, error);
    for (; result == 0 && at < end; at++)
        result = read_group_into(totals, leader, at, error);
    const struct rs_event *event = leader;
    for (size_t i = 0; result == 0 && i < size; i++, event = event->next_member)
        counts[i] = finish_total(&totals[i], event);
    if (totals != few)
        free(totals);
    return result < 0 ? result : (int)size;
}

static uint64_t growth(uint64_t earlier, uint64_t later)
{
    return later > earlier ? later - earlier : 0;
}

struct rs_count rs_count_between(const struct rs_count *earlier, const struct rs_count *later)
{
    struct rs_count count = {
        .raw = growth(earlier->raw, later->raw),
        .enabled = growth(earlier->enabled, later->enabled),
        .running = growth(earlier->running, later->running),
        .lost = growth(earlier->lost, later->lost),
    };
    count.value = scale(count.raw, count.enabled, count.running);
    judge(&count);
    /* Any part of an exact count is exact, even when the kernel had not refreshed its times. */
    if (later->status == RS_COUNT_EXACT && (count.running || count.raw))
        call_exact(&count);
    return count;
}
