/* SPDX-License-Identifier: MIT */
#include "runtime/cpython/tap.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/system.h"
#include "event/event.h"
#include "runtime/cpython/trailer.h"
#include "unwind/unwinder.h"

/* Taking a program off a tracepoint takes the kernel many milliseconds. */
#define MOST_TRACEPOINTS 16
/* A probe by path has a program for each thread and CPU, and a hit runs them all, if only to see whose turn it is. */
#define MOST_PROBE_CELLS 1024
/* A tracepoint's filter leaves frames that no sample follows. The next such record takes their place, so this is a last
 * resort. */
#define LONGEST_GAP (5 * RS_MILLISECOND)

struct ring {
    int cpu;
    uint64_t id; /* of its BPF_OUTPUT event; 0 for none */
    uint64_t losses;
    uint32_t tid; /* of `stack`; 0 when none waits */
    uint64_t time;
    struct rs_buffer stack;
};

struct rs_cpython_tap {
    struct rs_cpython_tap *next, **link;
    struct rs_cpython_bpf *bpf;
    struct rs_cpython_codes *codes;
    struct rs_event_list *list;
    uint32_t number;
    struct rs_layout layout; /* of the program's records */
    RS_VECTOR(struct ring) rings;
    bool has_program[]; /* by event */
};

static bool is_tracing(const struct rs_event *event)
{
    return event->attr.attr.type == PERF_TYPE_TRACEPOINT || event->probe;
}

/*
 * On arm64 a breakpoint stops before its instruction. Older kernels do not step past one that has a program, so the
 * thread would never get further.
 */
static bool would_hang(const struct rs_event *event)
{
    return event->attr.attr.type == PERF_TYPE_BREAKPOINT && rs_unwind_arch_named(NULL) == RS_UNWIND_ARM64 &&
           rs_release_is_older(NULL, 6, 6);
}

static bool suits(const struct rs_event *event)
{
    return rs_cpython_suits(&event->attr.attr) && event->attr.attr.sample_period && event->cells.count &&
           event->cells.items[0].cpu >= 0 && !would_hang(event);
}

static bool set_program(int fd, int stub)
{
    return fd >= 0 && stub >= 0 && (ioctl(fd, PERF_EVENT_IOC_SET_BPF, stub) == 0 || errno == EEXIST);
}

static int make_stub(struct rs_cpython_tap *tap, const struct rs_event *event, enum rs_bpf_hook hook, int cpu, int tid)
{
    bool follows_tasks = hook != RS_BPF_OVERFLOW && event->cells.items[0].tid != RS_ANY_THREAD;
    return rs_cpython_bpf_stub(tap->bpf, &(struct rs_cpython_stub){hook, tap->number, follows_tasks, cpu, tid});
}

static bool hook_overflows(struct rs_cpython_tap *tap, const struct rs_event *event)
{
    int stub = make_stub(tap, event, RS_BPF_OVERFLOW, -1, -1);
    bool is_hooked = stub >= 0;
    for (size_t i = 0; is_hooked && i < event->cells.count; i++)
        is_hooked = event->cells.items[i].fd < 0 || set_program(event->cells.items[i].fd, stub);
    rs_file_close(&stub);
    return is_hooked;
}

/* A program belongs to the tracepoint, whichever descriptor brought it. A probe in tracefs looks like a tracepoint. */
static bool hook_tracepoint(struct rs_cpython_tap *tap, const struct rs_event *event)
{
    size_t cell = 0;
    while (cell + 1 < event->cells.count && event->cells.items[cell].fd < 0)
        cell++;
    bool is_hooked = false;
    for (enum rs_bpf_hook hook = RS_BPF_TRACEPOINT; !is_hooked && hook <= RS_BPF_PROBE; hook++) {
        int stub = make_stub(tap, event, hook, -1, -1);
        is_hooked = set_program(event->cells.items[cell].fd, stub);
        rs_file_close(&stub);
    }
    return is_hooked;
}

/* In a pid namespace of our own we do not know the kernel's number for a thread. */
static bool knows_tids(void)
{
    char name[32] = "";
    return readlink("/proc/self/ns/pid", name, sizeof name - 1) > 0 && !strcmp(name, "pid:[4026531836]");
}

static bool hook_probe(struct rs_cpython_tap *tap, const struct rs_event *event)
{
    bool is_hooked = event->cells.count <= MOST_PROBE_CELLS, by_tid = knows_tids();
    for (size_t i = 0; is_hooked && i < event->cells.count; i++) {
        const struct rs_event_cell *cell = &event->cells.items[i];
        int stub = make_stub(tap, event, RS_BPF_PROBE, cell->cpu, by_tid && cell->tid > 0 ? cell->tid : -1);
        is_hooked = cell->fd < 0 || set_program(cell->fd, stub);
        rs_file_close(&stub);
    }
    return is_hooked;
}

struct rs_cpython_tap *rs_cpython_tap_new(struct rs_cpython_bpf *bpf, struct rs_cpython_codes *codes,
                                          struct rs_event_list *list, struct rs_cpython_tap **taps)
{
    size_t count = rs_event_list_count(list), suitable = 0;
    for (size_t i = 0; i < count; i++)
        suitable += suits(rs_event_list_at(list, i));
    struct rs_cpython_tap *tap = suitable ? calloc(1, sizeof *tap + count * sizeof *tap->has_program) : NULL;
    if (!tap || (tap->number = rs_cpython_bpf_take_list(bpf)) == RS_NONE) {
        free(tap);
        return NULL;
    }
    tap->bpf = bpf;
    tap->codes = codes;
    tap->list = list;
    tap->link = taps;
    if ((tap->next = *taps))
        tap->next->link = &tap->next;
    for (size_t i = 0; i < count; i++) {
        const struct rs_event *event = rs_event_list_at(list, i);
        if (suits(event) && !is_tracing(event) && event->attr.attr.inherit)
            tap->has_program[i] = hook_overflows(tap, event);
    }
    return *taps = tap;
}

void rs_cpython_tap_free(struct rs_cpython_tap *tap)
{
    if (!tap)
        return;
    if ((*tap->link = tap->next))
        tap->next->link = tap->link;
    for (size_t i = 0; i < tap->rings.count; i++) {
        if (tap->rings.items[i].id)
            rs_cpython_bpf_set_output(tap->bpf, tap->number, tap->rings.items[i].cpu, -1);
        rs_buffer_free(&tap->rings.items[i].stack);
    }
    rs_cpython_bpf_return_list(tap->bpf, tap->number);
    rs_vector_free(&tap->rings);
    free(tap);
}

struct rs_cpython_tap *rs_cpython_tap_next(const struct rs_cpython_tap *tap)
{
    return tap->next;
}

/* The kernel may tell of a loss through this event, so it ends its records as the list's own events do. */
static struct perf_event_attr output_attr(const struct perf_event_attr *model)
{
    const uint64_t shared = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof *model,
        .config = PERF_COUNT_SW_BPF_OUTPUT,
        .sample_period = 1,
        .sample_type = (model->sample_type & shared) | PERF_SAMPLE_RAW,
        .sample_id_all = 1,
        .use_clockid = model->use_clockid,
        .clockid = model->clockid,
        .write_backward = model->write_backward,
    };
}

static void open_output(struct rs_cpython_tap *tap, const struct rs_event *event, const struct rs_event_cell *cell,
                        struct ring *ring)
{
    struct perf_event_attr attr = output_attr(&event->attr.attr);
    int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cell->cpu, -1, PERF_FLAG_FD_CLOEXEC);
    uint64_t id;
    if (fd >= 0 && rs_layout_init(&tap->layout, &attr, NULL) == 0 && ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0 &&
        ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, cell->fd) == 0) {
        ring->losses = ring->id ? ring->losses : rs_cpython_bpf_losses(tap->bpf, tap->number, cell->cpu);
        ring->cpu = cell->cpu;
        ring->id = rs_cpython_bpf_set_output(tap->bpf, tap->number, cell->cpu, fd) ? id : 0;
    }
    rs_file_close(&fd);
}

/* One output for each CPU, in the ring of the first event there that has the program. */
static bool open_outputs(struct rs_cpython_tap *tap)
{
    struct rs_map cpus = {0}, indexes = {0};
    bool is_open = false;
    for (size_t i = 0; i < rs_event_list_ring_count(tap->list); i++) {
        struct rs_map_entry *entry = rs_map_insert(&indexes, (uintptr_t)rs_event_list_ring(tap->list, i));
        if (!entry || (i == tap->rings.count && !rs_vector_push(&tap->rings, (struct ring){0})))
            break;
        entry->value = i;
    }
    for (size_t i = 0; i < rs_event_list_count(tap->list); i++) {
        const struct rs_event *event = rs_event_list_at(tap->list, i);
        for (size_t j = 0; tap->has_program[i] && j < event->cells.count; j++) {
            const struct rs_event_cell *cell = &event->cells.items[j];
            const struct rs_map_entry *index = cell->fd < 0 ? NULL : rs_map_find(&indexes, (uintptr_t)cell->ring);
            if (!index || index->value >= tap->rings.count || rs_map_find(&cpus, (uint64_t)cell->cpu) ||
                !rs_map_insert(&cpus, (uint64_t)cell->cpu))
                continue;
            open_output(tap, event, cell, &tap->rings.items[index->value]);
            is_open |= tap->rings.items[index->value].id != 0;
        }
    }
    rs_map_free(&cpus);
    rs_map_free(&indexes);
    return is_open;
}

bool rs_cpython_tap_connect(struct rs_cpython_tap *tap)
{
    if (!rs_cpython_bpf_is_loaded(tap->bpf))
        return true;
    for (size_t i = 0, tracepoints = 0; i < rs_event_list_count(tap->list); i++) {
        const struct rs_event *event = rs_event_list_at(tap->list, i);
        if (!suits(event))
            continue;
        if (!is_tracing(event))
            tap->has_program[i] = event->attr.attr.inherit ? tap->has_program[i] : hook_overflows(tap, event);
        else if (!tap->has_program[i] && tracepoints++ < MOST_TRACEPOINTS)
            tap->has_program[i] = event->probe ? hook_probe(tap, event) : hook_tracepoint(tap, event);
    }
    return open_outputs(tap);
}

bool rs_cpython_tap_take(struct rs_cpython_tap *tap, size_t index, const struct perf_event_header *record)
{
    struct ring *ring = index < tap->rings.count ? &tap->rings.items[index] : NULL;
    struct rs_sample sample;
    if (ring && record->type == PERF_RECORD_LOST)
        ring->tid = 0;
    if (!ring || !ring->id || record->type != PERF_RECORD_SAMPLE)
        return false;
    /* It may be of an output that a CPU had before it went offline. */
    uint64_t id = rs_record_id(&tap->layout, record);
    if (id != ring->id && rs_event_list_find(tap->list, id))
        return false;
    if (id != ring->id || rs_sample_decode(&tap->layout, record, &sample, NULL) < 0)
        return true;
    uint16_t kind = 0;
    memcpy(&kind, sample.raw, RS_MIN(sample.raw_size, sizeof kind));
    if (kind == RS_CPYTHON_DESCRIPTION) {
        rs_cpython_codes_add(tap->codes, sample.raw, sample.raw_size);
        return true;
    }
    ring->stack.size = 0;
    rs_buffer_add(&ring->stack, sample.raw, rs_cpython_stack_size(sample.raw, sample.raw_size));
    ring->tid = ring->stack.size ? sample.tid : 0;
    ring->time = sample.time;
    return true;
}

uint64_t rs_cpython_tap_own_loss(struct rs_cpython_tap *tap, size_t index, uint64_t lost)
{
    struct ring *ring = index < tap->rings.count ? &tap->rings.items[index] : NULL;
    if (!ring || !ring->id)
        return 0;
    uint64_t counted = rs_cpython_bpf_losses(tap->bpf, tap->number, ring->cpu);
    uint64_t own = RS_MIN(counted - RS_MIN(counted, ring->losses), lost);
    ring->losses += own;
    return own;
}

const struct rs_buffer *rs_cpython_tap_stack(struct rs_cpython_tap *tap, size_t index, size_t event, uint32_t tid,
                                             uint64_t time)
{
    struct ring *ring = index < tap->rings.count ? &tap->rings.items[index] : NULL;
    if (!ring || !ring->tid || ring->tid != tid || !tap->has_program[event])
        return NULL;
    ring->tid = 0;
    /* Kernels differ in which of the two they stamp first. */
    return time - ring->time + LONGEST_GAP < 2 * LONGEST_GAP ? &ring->stack : NULL;
}
