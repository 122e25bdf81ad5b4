/* SPDX-License-Identifier: MIT */
#include "profile/wakings.h"

#include "base/cursor.h"
#include "perfdata/tracing.h"
#include "pipeline/frames.h"
#include "symbol/symbolizer.h"

void rs_wakings_init(struct rs_wakings *wakings, const struct rs_header *header, struct rs_symbolizer *symbolizer,
                     const struct rs_profile_event *events)
{
    wakings->symbolizer = symbolizer;
    wakings->header = header;
    wakings->event = RS_NONE;
    for (uint32_t i = 0, size; wakings->event == RS_NONE && i < header->events.count; i++) {
        uint64_t id = header->events.items[i].attr.config;
        if (events[i].role == RS_ROLE_WAKE && rs_tracing_data_field(header, id, "pid", &wakings->woken_offset, &size) &&
            rs_tracing_data_field(header, id, "common_flags", &wakings->flags_offset, &size) &&
            rs_tracing_data_field(header, id, "common_pid", &wakings->runner_offset, &size))
            wakings->event = i;
    }
    wakings->ids_differ = wakings->event != RS_NONE && rs_header_note(header, RS_NOTE_PID_NAMESPACE);
}

void rs_wakings_forget(struct rs_wakings *wakings)
{
    rs_map_free(&wakings->tids);
    rs_map_free(&wakings->frames);
    wakings->ids_differ = false;
}

/* Empty for a sample that has none. */
static struct rs_cursor raw_data(const struct rs_header *header, const struct rs_pipeline_item *item)
{
    struct rs_sample sample;
    if (rs_sample_decode(&header->events.items[item->layout_event].layout, item->record, &sample, NULL) < 0 ||
        !sample.raw_size)
        return rs_cursor_over("", 0, false);
    return rs_cursor_over(sample.raw, sample.raw_size,
                          header->is_big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__));
}

/* The machine's id of the thread in which the tracepoint fired. */
static uint32_t read_runner(struct rs_wakings *wakings, struct rs_cursor *raw, const struct rs_thread *thread)
{
    rs_cursor_seek(raw, wakings->runner_offset);
    uint32_t runner = rs_cursor_u32(raw);
    /* A dying thread has lost its id, in any namespace. */
    wakings->ids_differ |= !raw->failed && runner && thread->tid >= 0 && runner != (uint32_t)thread->tid;
    return raw->failed ? 0 : runner;
}

int rs_wakings_learn(struct rs_wakings *wakings, const struct rs_pipeline_item *item)
{
    if (wakings->event == RS_NONE || wakings->header->events.items[item->event].attr.type != PERF_TYPE_TRACEPOINT)
        return 0;
    struct rs_cursor raw = raw_data(wakings->header, item);
    uint32_t runner = read_runner(wakings, &raw, item->task.thread);
    if (!runner || !wakings->ids_differ)
        return 0;
    struct rs_map_entry *entry = rs_map_insert(&wakings->tids, runner);
    if (!entry)
        return -ENOMEM;
    entry->value = (uint32_t)item->task.thread->tid;
    return 1;
}

bool rs_is_waking(const struct rs_wakings *wakings, const struct rs_pipeline_item *item)
{
    const struct rs_header_event *events = wakings->header->events.items;
    return wakings->event != RS_NONE && events[item->event].attr.type == PERF_TYPE_TRACEPOINT &&
           events[item->event].attr.config == events[wakings->event].attr.config;
}

enum frame_meaning {
    NOT_LOOKED_UP,
    SAYS_NOTHING,
    TAKES_LOCAL_PACKETS, /* those of the loopback device, or of a veth pair */
    SENDS_PACKET,
    SERVES_OTHERS,
};

static enum frame_meaning meaning_of(const char *name)
{
    static const struct {
        const char *part;
        enum frame_meaning meaning;
    } names[] = {
        {"process_backlog", TAKES_LOCAL_PACKETS},
        {"dev_queue_xmit", SENDS_PACKET},
        {"ip_finish_output", SENDS_PACKET},
        {"ip6_finish_output", SENDS_PACKET},
        {"irq_exit", SERVES_OTHERS},
        {"sysvec_", SERVES_OTHERS},
        {"_interrupt", SERVES_OTHERS},
        {"ksoftirqd", SERVES_OTHERS},
    };
    for (size_t i = 0; name && i < RS_COUNT_OF(names); i++)
        if (strstr(name, names[i].part))
            return names[i].meaning;
    return SAYS_NOTHING;
}

/* A packet for this machine is received in a softirq, within the call that sends it. 1 if so; 0; -ENOMEM. */
static int is_senders_softirq(struct rs_wakings *wakings, const struct rs_pipeline_item *item)
{
    struct rs_chain_reader chain = rs_chain_read(&item->task, item->record->misc, item->chain, item->chain_length);
    bool is_local = false, is_sent = false;
    for (struct rs_chain_frame frame; rs_chain_next(&chain, &frame) && frame.cpumode == PERF_RECORD_MISC_KERNEL;) {
        struct rs_map_entry *known = rs_map_insert(&wakings->frames, frame.address);
        struct rs_symbol symbol = {0};
        if (!known ||
            (!known->value && frame.mapping &&
             rs_symbolize(wakings->symbolizer, frame.mapping->object, 0, frame.offset, RS_SYMBOLIZE_RAW, &symbol) < 0))
            return -ENOMEM;
        known->value = known->value ? known->value : meaning_of(symbol.function.raw_name);
        if (known->value == SERVES_OTHERS)
            return 0;
        is_local |= known->value == TAKES_LOCAL_PACKETS;
        is_sent |= is_local && known->value == SENDS_PACKET;
    }
    return is_sent;
}

bool rs_wakings_read(struct rs_wakings *wakings, const struct rs_pipeline_item *item, struct rs_waking *waking)
{
    const struct rs_thread *thread = item->task.thread;
    struct rs_cursor raw = raw_data(wakings->header, item);
    uint32_t runner = read_runner(wakings, &raw, thread);
    rs_cursor_seek(&raw, wakings->flags_offset);
    uint8_t flags = rs_cursor_u8(&raw);
    rs_cursor_seek(&raw, wakings->woken_offset);
    uint32_t woken = rs_cursor_u32(&raw);
    if (wakings->ids_differ) {
        const struct rs_map_entry *known = rs_map_find(&wakings->tids, woken);
        woken = known ? (uint32_t)known->value : 0;
    }

    /* In an interrupt, the thread that happened to be running woke nobody. */
    const uint8_t in_hard_irq = 0x08, in_soft_irq = 0x10, in_nmi = 0x40;
    int by_thread = flags & (in_hard_irq | in_nmi) ? 0 : flags & in_soft_irq ? is_senders_softirq(wakings, item) : 1;
    *waking = (struct rs_waking){
        .tid = raw.failed ? 0 : woken,
        .waker = by_thread && thread->tid > 0 ? thread : NULL,
        .from_outside = by_thread && runner && !thread->tid,
    };
    return by_thread >= 0;
}
