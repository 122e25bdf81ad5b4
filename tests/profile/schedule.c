/* SPDX-License-Identifier: MIT */
#include "schedule.h"

#include <elf.h>
#include <linux/futex.h>
#include <stdio.h>

#include "base/clock.h"
#include "codec/encode.h"
#include "perfdata/tracing.h"
#include "profile/wait_cause.h"
#include "profile/wakings.h"

enum {
    WAKE_EVENT = WAIT_EVENT + 1,
    OTHERS_EVENT,
    X86_READ = 0,
    X86_FUTEX = 202,
    X86_NANOSLEEP = 35,
};

#define KERNEL UINT64_C(0xffffffffa0000000)
#define FIELD(declaration, offset, size) "\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:0;\n"
#define COMMON_FIELDS FIELD("unsigned char common_flags", 2, 1) FIELD("int common_pid", 4, 4) "\n"

static const char *const kernel_names[] = {"try_to_wake_up", "process_backlog", "irq_exit_rcu", "__dev_queue_xmit"};

uint64_t schedule_time(double milliseconds)
{
    return RS_SECOND + (uint64_t)(milliseconds * 1000 + 0.5) * RS_MICROSECOND;
}

static uint32_t pid_of(uint32_t tid)
{
    return tid < 20 ? 10 : tid;
}

static void add_formats(struct rs_header *header)
{
    static const char *const formats[] = {
        "name: sched_waking\nID: 2\nformat:\n" COMMON_FIELDS FIELD("int pid", 8, 4),
        "name: sched_switch\nID: 3\nformat:\n" COMMON_FIELDS FIELD("char prev_comm[12]", 8, 12),
    };
    struct rs_buffer data = {0};
    rs_buffer_add(&data, RS_TRACING_MAGIC "0.6", sizeof RS_TRACING_MAGIC "0.6");
    rs_buffer_char(&data, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    rs_buffer_char(&data, 8);
    rs_buffer_u32(&data, 4096);
    rs_buffer_add(&data, "header_page", sizeof "header_page");
    rs_buffer_u64(&data, 0);
    rs_buffer_add(&data, "header_event", sizeof "header_event");
    rs_buffer_u64(&data, 0);
    rs_buffer_u32(&data, 0);
    rs_buffer_u32(&data, 1);
    rs_buffer_add(&data, "sched", sizeof "sched");
    rs_buffer_u32(&data, RS_COUNT_OF(formats));
    for (size_t i = 0; i < RS_COUNT_OF(formats); i++) {
        rs_buffer_u64(&data, strlen(formats[i]));
        rs_buffer_text(&data, formats[i]);
    }
    rs_buffer_fill(&data, 0, 16);
    assert_int_equal(rs_tracing_data_set(header, data.data, data.size, NULL), 0);
    rs_buffer_free(&data);
}

static void add_events(struct rs_header *header)
{
    static const char *const names[] = {"cpu-clock", "context-switches", "sched:sched_waking", RS_OTHERS_SWITCHES};
    for (unsigned event = 0; event < RS_COUNT_OF(names); event++) {
        bool is_tracepoint = event >= WAKE_EVENT;
        struct perf_event_attr attr = {
            .size = sizeof attr,
            .type = is_tracepoint ? PERF_TYPE_TRACEPOINT : PERF_TYPE_SOFTWARE,
            .config = event == WAIT_EVENT ? PERF_COUNT_SW_CONTEXT_SWITCHES : event,
            .sample_period = event == CLOCK_EVENT ? RS_MILLISECOND : 1,
            .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                           PERF_SAMPLE_CPU | PERF_SAMPLE_CALLCHAIN | (is_tracepoint ? PERF_SAMPLE_RAW : 0) |
                           (event == WAIT_EVENT ? RS_WAIT_SAMPLE_FIELDS : 0),
            .sample_id_all = 1,
            .context_switch = event == CLOCK_EVENT,
        };
        assert_int_equal(rs_header_add_event(header, &attr, names[event], NULL), event);
        assert_int_equal(rs_header_add_id(header, event, event + 1, NULL), 0);
    }
    add_formats(header);
}

void schedule_begin(struct story *story, double length)
{
    static const char *const paths[] = {[WORK] = "/work", "/other", "/mutex_lock", "/read", "/sleep", "/a_cond_wait"};
    *story = (struct story){.header.elf_machine = EM_X86_64, .now = 1};
    add_events(&story->header);
    assert_int_equal(rs_header_set_note_number(&story->header, RS_NOTE_START_TIME, schedule_time(0), NULL), 0);
    assert_int_equal(rs_header_set_note_number(&story->header, RS_NOTE_END_TIME, schedule_time(length), NULL), 0);
    for (uint32_t tid = 10; tid < 24; tid++) {
        char name[8];
        snprintf(name, sizeof name, "t%u", tid);
        story_comm(story, pid_of(tid), tid, name, 0);
        for (uint64_t place = WORK; tid == pid_of(tid) && place < PLACE_COUNT; place++)
            story_map(story, tid, place << 12, 1 << 12, paths[place]);
    }
    for (uint64_t i = 0; i < RS_COUNT_OF(kernel_names); i++)
        story_record(story, 0, 0,
                     (struct rs_record){PERF_RECORD_KSYMBOL, .ksymbol = {.address = KERNEL + (i << 12),
                                                                         .length = 1 << 12,
                                                                         .type = PERF_RECORD_KSYMBOL_TYPE_BPF,
                                                                         .name = kernel_names[i]}});
}

static void add_switch(struct story *story, double time, uint32_t tid, uint32_t cpu, uint16_t misc)
{
    struct rs_record record = {PERF_RECORD_SWITCH, misc};
    record.sample_id =
        (struct rs_sample_id){.pid = pid_of(tid), .tid = tid, .time = schedule_time(time), .cpu = cpu, .id = 1};
    assert_int_equal(rs_encode_record(&story->records, &story->header.events.items[CLOCK_EVENT].layout, &record), 0);
}

static void add_sample(struct story *story, double time, unsigned event, uint32_t tid, struct rs_sample sample)
{
    sample.ip = sample.callchain[0];
    sample.misc = sample.ip >= KERNEL ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
    sample.time = schedule_time(time);
    sample.id = event + 1;
    sample.pid = pid_of(tid);
    sample.tid = tid;
    assert_int_equal(rs_encode_sample(&story->records, &story->header.events.items[event].layout, &sample), 0);
}

static uint64_t address_of(enum place place)
{
    return (uint64_t)place << 12 | 0x800;
}

void schedule_run(struct story *story, double time, uint32_t tid, uint32_t cpu)
{
    add_switch(story, time, tid, cpu, 0);
}

void schedule_preempt(struct story *story, double time, uint32_t tid, uint32_t cpu)
{
    add_switch(story, time, tid, cpu, PERF_RECORD_MISC_SWITCH_OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
}

/* On a CPU of the thread's own. */
void schedule_block_unsampled(struct story *story, double time, uint32_t tid)
{
    add_switch(story, time, tid, tid, PERF_RECORD_MISC_SWITCH_OUT);
}

void schedule_block(struct story *story, double time, uint32_t tid, enum place place, uint64_t futex)
{
    struct rs_sample sample = {.callchain = (uint64_t[]){address_of(place)}, .callchain_count = 1, .cpu = tid};
    enum rs_wait_reason reason = futex || place == MUTEX_LOCK ? RS_WAIT_LOCK
                                 : place == SLEEP             ? RS_WAIT_SLEEP
                                                              : RS_WAIT_NETWORK;
    int64_t number = futex ? X86_FUTEX : place == SLEEP ? X86_NANOSLEEP : X86_READ;
    rs_wait_cause_store(&sample, number, &(struct rs_wait_cause){NULL, futex, FUTEX_WAIT_PRIVATE, true, reason});
    add_sample(story, time, WAIT_EVENT, tid, sample);
    schedule_block_unsampled(story, time, tid);
}

void schedule_wake(struct story *story, double time, uint32_t current, uint32_t woken, enum waking how)
{
    struct {
        uint16_t type;
        uint8_t flags, depth;
        uint32_t current, woken;
    } raw = {2, how == BY_THREAD ? 0 : how == BY_TIMER ? 8 : 16, 0, current, woken};
    const uint64_t chain[] = {KERNEL + 0x800, KERNEL + 0x1800, KERNEL + (how == BY_NETWORK ? 0x2800 : 0x1900),
                              KERNEL + 0x3800};
    add_sample(story, time, WAKE_EVENT, current,
               (struct rs_sample){.callchain = chain, .callchain_count = 4, .raw = &raw, .raw_size = sizeof raw});
}

void schedule_work(struct story *story, double from, double until, uint32_t tid, enum place place)
{
    for (int left = (int)(until - from); left--;)
        add_sample(story, until - left, CLOCK_EVENT, tid,
                   (struct rs_sample){.callchain = (uint64_t[]){address_of(place)}, .callchain_count = 1});
}

void schedule_other(struct story *story, double time, const char *comm, uint32_t cpu)
{
    char raw[20] = "";
    snprintf(raw + 8, sizeof raw - 8, "%s", comm);
    add_sample(story, time, OTHERS_EVENT, 99,
               (struct rs_sample){
                   .callchain = (uint64_t[]){KERNEL}, .callchain_count = 1, .cpu = cpu, .raw = raw, .raw_size = 20});
}
