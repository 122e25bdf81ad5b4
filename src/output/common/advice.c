/* SPDX-License-Identifier: MIT */
#include "output/common/advice.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "capture/plan.h"
#include "profile/heap/records.h"

#define NO_ADVICE ((struct rs_advice){""})
#define AS_ROOT "as root, or with kernel.perf_event_paranoid=1"

/* The rings for mappings and switches get an eighth of -m or more, so this is where they begin to grow. */
#define RING_FOR_SIDE_RECORDS (32 * RS_MIB)
#define LARGEST_ADVISED_RING (256 * RS_MIB)

RS_PRINTF(1, 2) static struct rs_advice advise(const char *format, ...)
{
    struct rs_advice advice;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(advice.text, sizeof advice.text, format, arguments);
    va_end(arguments);
    return advice;
}

static uint64_t noted(const struct rs_header *header, const char *key, uint64_t otherwise)
{
    uint64_t value;
    return rs_header_note_number(header, key, &value) ? value : otherwise;
}

static bool is_ours(const struct rs_header *header)
{
    /* Only a reader sets `recorder`. */
    return header->recorder == RS_RECORDED_BY_RINGSIDE || rs_header_note(header, RS_NOTE_SCOPE);
}

/* For flags that perf has too. */
static const char *again(const struct rs_header *header)
{
    return is_ours(header) && rs_header_note(header, RS_NOTE_TRIGGER) ? "run flight" : "record";
}

/* For flags that only we have, or that mean something else to perf. */
static struct rs_advice with_our_flag(const struct rs_header *header, const char *flag, const char *manner)
{
    return is_ours(header) ? advise("%s with %s%s", again(header), flag, manner)
                           : advise("record with 'ringside record %s'%s", flag, manner);
}

static const struct perf_event_attr *first_sampler(const struct rs_header *header)
{
    static const struct perf_event_attr none;
    for (size_t i = 0; i < header->events.count; i++) {
        const struct perf_event_attr *attr = &header->events.items[i].attr;
        if (attr->sample_period && !(attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY))
            return attr;
    }
    return &none;
}

/* Only our own notes say so. Elsewhere, a hidden kernel is the sign of it. */
static bool may_be_unprivileged(const struct rs_header *header)
{
    return rs_header_note(header, RS_NOTE_SCOPE) ? rs_header_note(header, RS_NOTE_ORDINARY_USER) != NULL
                                                 : first_sampler(header)->exclude_kernel;
}

static bool has_flag(const struct rs_header *header, const char *start)
{
    for (size_t i = 1; i < header->command_line.count && strcmp(header->command_line.items[i], "--") != 0; i++)
        if (rs_starts_with(header->command_line.items[i], start))
            return true;
    return false;
}

int rs_fail_for_event(struct rs_error *error, const char *name, const char *known)
{
    bool lacks_heap = rs_starts_with(name, "heap-") && !strstr(known, "heap-") && !strstr(known, "_space");
    return rs_fail(error, ENOENT, "the recording has no event '%s'; %sit has %s", name,
                   lacks_heap ? "that needs 'ringside record --heap', and " : "", known);
}

bool rs_was_recorded_by_cpu(const struct rs_header *header)
{
    const char *scope = rs_header_note(header, RS_NOTE_SCOPE);
    if (scope)
        return strcmp(scope, "cgroup") == 0 || strcmp(scope, "machine") == 0;
    static const char *const flags[] = {"-a", "-ga", "--all-cpus", "-G", "--cgroup", "--own-cgroup"};
    for (size_t i = 0; i < RS_COUNT_OF(flags); i++)
        if (has_flag(header, flags[i]))
            return true;
    return false;
}

/* An event's own term wins over -F and -c. */
static bool has_rate_in_name(const struct rs_header *header)
{
    for (size_t i = 0; i < header->events.count; i++) {
        const char *name = header->events.items[i].name;
        if (name && (strstr(name, "period=") || strstr(name, "freq=")))
            return true;
    }
    return false;
}

/* "with -F 249". */
static struct rs_advice lower_rate(const struct rs_header *header)
{
    const struct perf_event_attr *attr = first_sampler(header);
    uint64_t value = attr->freq ? RS_MIN(attr->sample_freq / 4, RS_DEFAULT_FREQUENCY) : attr->sample_period * 10;
    if (!value || attr->sample_period > INT64_MAX / 10)
        return NO_ADVICE;
    if (has_rate_in_name(header))
        return advise("with %s=%" PRIu64 " in the event", attr->freq ? "freq" : "period", value);
    return advise("with %s %" PRIu64, attr->freq ? "-F" : "-c", value);
}

/* "with -m 32M". The limit on locked memory, which root passes, also holds the other rings. */
static struct rs_advice larger_ring(const struct rs_header *header, uint64_t least)
{
    uint64_t size = noted(header, RS_NOTE_RING_SIZE, 0);
    if (size >= LARGEST_ADVISED_RING || (!size && (has_flag(header, "-m") || has_flag(header, "--mmap-pages"))))
        return size ? NO_ADVICE : advise("%swith a larger -m", may_be_unprivileged(header) ? "as root " : "");
    uint64_t wanted = RS_MIN(RS_MAX(size ? 4 * size : RING_FOR_SIDE_RECORDS, least), LARGEST_ADVISED_RING);
    uint64_t limit = noted(header, RS_NOTE_MOST_LOCKED, !size && may_be_unprivileged(header) ? 0 : UINT64_MAX);
    const char *manner = wanted + wanted / 2 <= limit  ? ""
                         : may_be_unprivileged(header) ? "as root "
                                                       : "under 'ulimit -l unlimited' ";
    return advise("%swith -m %" PRIu64 "M", manner, wanted / RS_MIB);
}

/* Waits are sampled every time, whatever the rate. */
static bool samples_waits(const struct rs_header *header)
{
    return rs_header_note(header, RS_NOTE_OFF_CPU) && header->events.count > 1;
}

struct rs_advice rs_advise_on_lost_samples(const struct rs_header *header)
{
    /* Allocations come in bursts, whatever -F is. */
    struct rs_heap_events heap;
    bool has_heap = rs_heap_find_events(header, &heap);
    struct rs_advice ring = larger_ring(header, 2 * RS_MIB), rate = has_heap
                                                                        ? advise("with a longer interval for --heap")
                                                                    : samples_waits(header) ? NO_ADVICE
                                                                                            : lower_rate(header);
    if (!*ring.text && !*rate.text)
        return NO_ADVICE;
    return advise("%s %s%s%s", again(header), rate.text, *ring.text && *rate.text ? ", or " : "", ring.text);
}

struct rs_advice rs_advise_on_lost_records(const struct rs_header *header)
{
    struct rs_advice ring = larger_ring(header, RING_FOR_SIDE_RECORDS);
    return *ring.text ? advise("%s %s", again(header), ring.text) : NO_ADVICE;
}

struct rs_advice rs_advise_on_throttling(const struct rs_header *header)
{
    struct rs_advice rate = lower_rate(header);
    return *rate.text ? advise("%s %s", again(header), rate.text) : NO_ADVICE;
}

static struct rs_advice watch_cpus(const struct rs_header *header)
{
    if (rs_was_recorded_by_cpu(header))
        return NO_ADVICE;
    if (rs_header_note(header, RS_NOTE_MAY_OWN_CGROUP))
        return advise("%s with --own-cgroup", again(header));
    const char *scope = rs_header_note(header, RS_NOTE_SCOPE);
    bool attaches = scope ? strcmp(scope, "tasks") == 0
                          : has_flag(header, "-p") || has_flag(header, "-t") || has_flag(header, "--pid");
    return advise("%s %swith -a%s", again(header), may_be_unprivileged(header) ? "as root " : "",
                  attaches ? " in place of -p or -t" : "");
}

struct rs_advice rs_advise_on_closed_programs(const struct rs_header *header)
{
    return watch_cpus(header);
}

struct rs_advice rs_advise_on_short_lives(const struct rs_header *header)
{
    return watch_cpus(header);
}

/* perf adds ":u" to an event's name by itself when it may not watch the kernel. */
static bool may_have_chosen_user_code(const struct rs_header *header)
{
    for (size_t i = 1; i < header->command_line.count && strcmp(header->command_line.items[i], "--") != 0; i++)
        if (strchr(header->command_line.items[i], ':') || strstr(header->command_line.items[i], "/u"))
            return true;
    return is_ours(header) || !header->command_line.count || has_flag(header, "--all-user");
}

struct rs_advice rs_advise_on_hidden_kernel(const struct rs_header *header)
{
    const char *fallback = rs_header_note(header, RS_NOTE_FALLBACK);
    if (fallback && strstr(fallback, "user code only"))
        return may_be_unprivileged(header)
                   ? advise("%s " AS_ROOT, again(header))
                   : advise("%s with CAP_PERFMON, or with kernel.perf_event_paranoid=1", again(header));
    if (!may_have_chosen_user_code(header))
        return advise("record " AS_ROOT);
    const char *choice = has_flag(header, "--all-user") ? "--all-user" : ":u";
    return may_be_unprivileged(header) ? advise("%s without %s and " AS_ROOT, again(header), choice)
                                       : advise("%s without %s", again(header), choice);
}

/* The recorder has turned copies of the stack into call chains, so nothing that a reader is given changes them. */
static bool was_unwound_by_recorder(const struct rs_header *header)
{
    return is_ours(header) && first_sampler(header)->sample_max_stack == 2 * RS_MAX_USER_FRAMES;
}

static struct rs_advice use_whole_stacks(const struct rs_header *header)
{
    return was_unwound_by_recorder(header) ? NO_ADVICE : with_our_flag(header, "--call-graph whole", "");
}

struct rs_advice rs_advise_on_stray_stacks(const struct rs_header *header)
{
    return use_whole_stacks(header);
}

/* Frame pointers are not advised: their chain ends at the kernel's limit, or in a C library that has none. */
static struct rs_advice copy_more(const struct rs_header *header)
{
    if (!was_unwound_by_recorder(header))
        return use_whole_stacks(header);
    bool may_grow = noted(header, RS_NOTE_STACK_SIZE, UINT64_MAX) < RS_LARGEST_STACK_COPY &&
                    noted(header, RS_NOTE_RING_SIZE, 0) >= 8 * (uint64_t)RS_LARGEST_STACK_COPY;
    return may_grow ? advise("%s with --stack-size 64K", again(header)) : NO_ADVICE;
}

struct rs_advice rs_advise_on_stack_end(const struct rs_header *header, enum rs_stack_end end, bool lost_mappings)
{
    switch (end) {
    case RS_STACK_COPY_TOO_SMALL:
        return copy_more(header);
    case RS_STACK_NO_UNWIND_DATA:
        return advise("build with -fasynchronous-unwind-tables%s",
                      was_unwound_by_recorder(header) ? "" : ", or start a JVM with -XX:+PreserveFramePointer");
    case RS_STACK_NO_FILE:
        return was_unwound_by_recorder(header) ? NO_ADVICE : advise("point --symfs at the files that were recorded");
    case RS_STACK_UNMAPPED:
        return lost_mappings ? rs_advise_on_lost_records(header) : NO_ADVICE;
    case RS_STACK_TOO_DEEP:
        return first_sampler(header)->sample_type & PERF_SAMPLE_STACK_USER ? NO_ADVICE : use_whole_stacks(header);
    case RS_STACK_LBR_FULL:
        return use_whole_stacks(header);
    default:
        return NO_ADVICE;
    }
}

struct rs_advice rs_advise_on_missing_switches(const struct rs_header *header)
{
    return with_our_flag(header, "--off-cpu", "");
}

struct rs_advice rs_advise_on_missing_wait_stacks(const struct rs_header *header)
{
    if (!rs_header_note(header, RS_NOTE_OFF_CPU))
        return with_our_flag(header, "--off-cpu", may_be_unprivileged(header) ? " " AS_ROOT : "");
    return may_be_unprivileged(header) ? advise("%s " AS_ROOT, again(header)) : NO_ADVICE;
}

struct rs_advice rs_advise_on_missing_wakers(const struct rs_header *header)
{
    if (!rs_header_note(header, RS_NOTE_OFF_CPU))
        return with_our_flag(header, "--off-cpu", may_be_unprivileged(header) ? " as root" : "");
    return may_be_unprivileged(header) ? advise("%s as root", again(header)) : NO_ADVICE;
}

struct rs_advice rs_advise_on_existing_children(const struct rs_header *header)
{
    return with_our_flag(header, "--tree", "");
}
