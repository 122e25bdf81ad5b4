/* SPDX-License-Identifier: MIT */
#include "capture/heap/resident.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "capture/drain.h"
#include "capture/session.h"
#include "codec/encode.h"
#include "profile/heap/records.h"

#define SHORTEST_REST (5 * RS_MILLISECOND)
/* So that many processes cost a small share of a CPU, and hold no ring up for long. */
#define REST_FOR_EACH_PROCESS (2 * RS_MILLISECOND)
#define MOST_PROCESSES 512

static struct rs_resident_channel *self_of(struct rs_channel *channel)
{
    return RS_CONTAINER_OF(channel, struct rs_resident_channel, base);
}

uint64_t rs_resident_bytes(uint32_t pid)
{
    char text[160];
    if (rs_file_read_text(text, sizeof text, "/proc/%" PRIu32 "/statm", pid) < 0)
        return 0;
    return strtoull(strchrnul(text, ' '), NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
}

static bool tell(struct rs_resident_channel *self, uint32_t pid, uint64_t size, struct rs_load *load)
{
    uint32_t event = self->base.first_event;
    struct rs_sample sample = {.id = rs_event_id_in_file(event),
                               .time = rs_session_now(self->session),
                               .pid = pid,
                               .tid = pid,
                               .misc = PERF_RECORD_MISC_USER};
    rs_heap_record_store(&(struct rs_heap_record){RS_HEAP_RESIDENT, .size = size}, &sample);
    self->record.size = 0;
    void *room;
    if (rs_encode_sample(&self->record, &rs_session_header(self->session)->events.items[event].layout, &sample) < 0 ||
        !(room = rs_load_room(load, self->record.size)))
        return false;
    memcpy(room, self->record.data, self->record.size);
    load->last->size += self->record.size;
    self->base.newest = sample.time;
    return true;
}

static void drain(struct rs_channel *channel, struct rs_load *load)
{
    struct rs_resident_channel *self = self_of(channel);
    uint64_t now = rs_now();
    if (!self->is_on || now < self->due)
        return;
    self->due = now + RS_MAX(SHORTEST_REST, self->sizes.count * REST_FOR_EACH_PROCESS);
    uint32_t gone[MOST_PROCESSES];
    size_t gone_count = 0;
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&self->sizes, entry));) {
        uint64_t size = rs_resident_bytes((uint32_t)entry->key);
        if (!size)
            gone[gone_count++] = (uint32_t)entry->key;
        else if (size != entry->value && tell(self, (uint32_t)entry->key, size, load))
            entry->value = size;
    }
    while (gone_count)
        rs_map_remove(&self->sizes, gone[--gone_count]);
}

/* A snapshot, or a later file, may begin at any time, so even a size that stays the same is told again. */
static void keep_up(struct rs_channel *channel)
{
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&self_of(channel)->sizes, entry));)
        entry->value = 0;
}

static int set_state(struct rs_channel *channel, enum rs_channel_state state, struct rs_error *error RS_UNUSED)
{
    struct rs_resident_channel *self = self_of(channel);
    self->pauses += state != RS_CHANNEL_OFF && self->was_on && !self->is_on;
    self->is_on = state != RS_CHANNEL_OFF;
    self->was_on |= self->is_on;
    return 0;
}

static void free_channel(struct rs_channel *channel)
{
    rs_map_free(&self_of(channel)->sizes);
    rs_buffer_free(&self_of(channel)->record);
    free(self_of(channel));
}

struct rs_resident_channel *rs_resident_channel_add(struct rs_session *session, uint32_t event, struct rs_error *error)
{
    static const struct rs_channel_ops ops = {drain, .set_state = set_state, .keep_up = keep_up, .free = free_channel};
    struct rs_resident_channel *self = rs_new(sizeof *self, error);
    if (!self)
        return NULL;
    *self = (struct rs_resident_channel){{&ops, RS_CHANNEL_SAMPLES, event, .descriptor = -1}, session};
    return rs_drain_add(rs_session_drain(session), &self->base, error) < 0 ? NULL : self;
}

void rs_resident_channel_watch(struct rs_resident_channel *channel, uint32_t pid)
{
    if (channel->sizes.count < MOST_PROCESSES) {
        RS_UNUSED const struct rs_map_entry *added = rs_map_insert(&channel->sizes, pid);
    }
}
