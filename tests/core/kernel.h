/* SPDX-License-Identifier: MIT */
/* Helpers for tests on the real kernel. Page faults are the event of choice, as a test can make an exact number. */
#ifndef RS_TESTS_KERNEL_H
#define RS_TESTS_KERNEL_H

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ringside/ringside.h>

#include "support/unit.h"

#define PAGE ((size_t)sysconf(_SC_PAGESIZE))

static inline struct perf_event_attr software_attr(uint64_t config)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(struct perf_event_attr),
        .config = config,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .exclude_callchain_kernel = 1,
    };
}

/* One sample, with its address, for each page fault. */
static inline struct perf_event_attr fault_sampler(void)
{
    struct perf_event_attr attr = software_attr(PERF_COUNT_SW_PAGE_FAULTS);
    attr.sample_period = 1;
    attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
    attr.sample_id_all = 1;
    return attr;
}

/* Asks the kernel itself, so that a broken library fails its tests and does not skip them. */
static inline bool kernel_opens(struct perf_event_attr attr, pid_t tid, int cpu)
{
    int fd = (int)syscall(SYS_perf_event_open, &attr, tid, cpu, -1, 0UL);
    return fd >= 0 && close(fd) == 0;
}

#define need_event(attr, tid, cpu, what)                                                                               \
    do {                                                                                                               \
        if (!kernel_opens(attr, tid, cpu))                                                                             \
            skip_because("the kernel gives this user no %s: %s", what, strerror(errno));                               \
    } while (0)
#define need_events() need_event(software_attr(PERF_COUNT_SW_PAGE_FAULTS), 0, -1, "perf events")
#define need_whole_cpus() need_event(software_attr(PERF_COUNT_SW_DUMMY), -1, sched_getcpu(), "events on whole CPUs")

/* Pages that each fault once, when they are first touched. */
struct pages {
    char *base;
    size_t count, touched;
};

static inline struct pages reserve_pages(size_t count)
{
    char *base = mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(base != MAP_FAILED);
    madvise(base, count * PAGE, MADV_NOHUGEPAGE);
    return (struct pages){base, count, 0};
}

/* A sanitizer would add faults of its own, in its shadow memory. */
__attribute__((no_sanitize("address", "thread"))) static inline void touch_pages(struct pages *pages, size_t count)
{
    for (size_t page = PAGE; count--;)
        ((volatile char *)pages->base)[pages->touched++ * page] = 1;
}

/* Which page holds the address, or -1. */
static inline long page_number(const struct pages *pages, uint64_t address)
{
    uint64_t offset = address - (uintptr_t)pages->base;
    return offset < pages->count * PAGE ? (long)(offset / PAGE) : -1;
}

static inline void release_pages(struct pages *pages)
{
    munmap(pages->base, pages->count * PAGE);
}

/* A child that waits to be released, touches pages and exits. It dies with the test. */
struct child {
    pid_t pid;
    int gate;
};

static inline struct child start_child(struct pages *pages, size_t count)
{
    int gate[2];
    assert_int_equal(pipe(gate), 0);
    pid_t pid = fork();
    assert_true(pid >= 0);
    if (pid == 0) {
        char go;
        close(gate[1]);
        if (read(gate[0], &go, 1) == 1)
            touch_pages(pages, count);
        _exit(0);
    }
    close(gate[0]);
    return (struct child){pid, gate[1]};
}

static inline void run_child(struct child child)
{
    assert_int_equal(write(child.gate, "", 1), 1);
    close(child.gate);
    assert_int_equal(waitpid(child.pid, NULL, 0), child.pid);
}

static inline struct rs_event *add_event(struct rs_event_list *list, struct perf_event_attr attr,
                                         struct rs_event_options options)
{
    struct rs_error error;
    options.size = sizeof options;
    struct rs_event *event = rs_event_list_add(list, &attr, &options, &error);
    if (!event)
        fail_msg("%s", error.message);
    assert_non_null(event);
    return event;
}

#define NO_OPTIONS ((struct rs_event_options){0})

static inline struct rs_event_list *list_of(struct perf_event_attr attr)
{
    struct rs_event_list *list = rs_event_list_new(NULL);
    assert_non_null(list);
    add_event(list, attr, NO_OPTIONS);
    return list;
}

static inline void open_list(struct rs_event_list *list, struct rs_target target)
{
    struct rs_error error;
    target.size = sizeof target;
    assert_ok(rs_event_list_open(list, &target, &error), error);
}

#define THIS_THREAD ((struct rs_target){0})

static inline void map_list(struct rs_event_list *list, size_t ring_size)
{
    struct rs_error error;
    struct rs_map_options options = {sizeof options, .ring_size = ring_size};
    assert_ok(rs_event_list_map(list, &options, &error), error);
}

static inline struct rs_count read_event(const struct rs_event *event)
{
    struct rs_error error;
    struct rs_count count;
    assert_ok(rs_event_read(event, &count, &error), error);
    return count;
}

/* What a list's forward rings held. Of the samples, `hits` fell in the pages. */
struct tally {
    const struct rs_event_list *list;
    const struct pages *pages;
    uint64_t samples, hits, lost, hits_by_event[4];
};

static inline int tally_record(void *context, const struct perf_event_header *record)
{
    struct tally *tally = context;
    struct rs_event *event = rs_event_list_owner(tally->list, record);
    struct rs_sample sample;
    struct rs_record other;
    assert_non_null(event);
    assert_int_equal(rs_record_decode(rs_event_layout(event), record, &other, NULL), 0);
    tally->lost += record->type == PERF_RECORD_LOST ? other.lost.count : 0;
    if (rs_sample_decode(rs_event_layout(event), record, &sample, NULL) == 0) {
        bool hit = page_number(tally->pages, sample.addr) >= 0;
        tally->samples++;
        tally->hits += hit;
        tally->hits_by_event[rs_event_index(event)] += hit;
    }
    return 0;
}

static inline struct tally drain_list(struct rs_event_list *list, const struct pages *pages)
{
    struct tally tally = {list, pages};
    assert_true(rs_event_list_drain(list, tally_record, &tally) >= 0);
    return tally;
}

#endif
