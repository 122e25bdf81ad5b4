/* SPDX-License-Identifier: MIT */
#include "profile/gaps.h"

#include "perfdata/router.h"

static bool count_ring_loss(struct rs_gaps *gaps, const struct rs_pipeline_item *item,
                            const struct rs_lost_record *lost)
{
    uint32_t event = rs_header_event_of_id(gaps->header, lost->id);
    struct rs_map_entry *entry = rs_map_insert(&gaps->ring_losses, event == RS_NONE ? item->event : event);
    if (!entry)
        return false;
    entry->value += lost->count;
    return !gaps->totals->options->timeline ||
           rs_vector_push(&gaps->totals->losses, (struct rs_profile_loss){item->time, lost->count, item->cpu});
}

static void count_lost_samples(struct rs_gaps *gaps, const struct rs_pipeline_item *item, uint64_t count)
{
    /* These were dropped on purpose, by a BPF filter. */
    const uint16_t misc_filtered = 1 << 15;
    if (item->record->misc & misc_filtered)
        return;
    const struct rs_header_event *event = &gaps->header->events.items[item->event];
    gaps->totals->events.items[item->event].lost += count;
    gaps->counted_by_event |= (event->attr.read_format & PERF_FORMAT_LOST) || rs_is_loss_total(event, item->record);
}

static bool count_throttle(struct rs_gaps *gaps, const struct rs_record *record)
{
    struct rs_profile_account *account = &gaps->totals->account;
    struct rs_map_entry *since = rs_map_insert(&gaps->throttled_since, record->throttle.stream_id);
    if (!since)
        return false;
    if (record->type == PERF_RECORD_THROTTLE) {
        account->throttles++;
        since->value = record->throttle.time;
        return true;
    }
    if (since->value && since->value < record->throttle.time)
        account->throttled_time += record->throttle.time - since->value;
    rs_map_remove(&gaps->throttled_since, record->throttle.stream_id);
    return true;
}

static bool follow_process(struct rs_gaps *gaps, const struct rs_record *record)
{
    if (record->task.pid != record->task.tid)
        return true;
    if (record->type == PERF_RECORD_FORK)
        return !record->sample_id.time || (record->misc & PERF_RECORD_MISC_FORK_EXEC) ||
               rs_map_insert(&gaps->unsampled, record->task.pid);
    gaps->totals->account.unsampled_processes += rs_map_find(&gaps->unsampled, record->task.pid) != NULL;
    rs_map_remove(&gaps->unsampled, record->task.pid);
    return true;
}

bool rs_gaps_record(struct rs_gaps *gaps, const struct rs_pipeline_item *item)
{
    uint32_t type = item->record->type;
    bool is_task = type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT;
    bool is_throttle = type == PERF_RECORD_THROTTLE || type == PERF_RECORD_UNTHROTTLE;
    if (!is_task && !is_throttle && type != PERF_RECORD_LOST && type != PERF_RECORD_LOST_SAMPLES &&
        type != PERF_RECORD_AUX)
        return true;

    struct rs_record record;
    if (rs_record_decode(&gaps->header->events.items[item->layout_event].layout, item->record, &record, NULL) < 0) {
        gaps->totals->account.damaged_records++;
        return true;
    }
    if (is_task)
        return follow_process(gaps, &record);
    if (is_throttle)
        return count_throttle(gaps, &record);
    if (type == PERF_RECORD_LOST)
        return count_ring_loss(gaps, item, &record.lost);
    if (type == PERF_RECORD_AUX)
        gaps->totals->account.trace_gaps += (record.aux.flags & PERF_AUX_FLAG_TRUNCATED) != 0;
    else
        count_lost_samples(gaps, item, record.lost.count);
    return true;
}

void rs_gaps_sampled(struct rs_gaps *gaps, const struct rs_thread *thread)
{
    rs_map_remove(&gaps->unsampled, (uint32_t)thread->pid);
}

void rs_gaps_settle(struct rs_gaps *gaps)
{
    struct rs_profile_account *account = &gaps->totals->account;
    for (size_t i = 0; i < gaps->header->events.count; i++) {
        struct rs_profile_event *event = &gaps->totals->events.items[i];
        if (event->role == RS_ROLE_SIDE_BAND) {
            account->lost_records += event->lost;
            event->lost = 0;
        }
        /* A LOST record names whichever event wrote next, so its count is taken as samples even from a dummy. */
        const struct rs_map_entry *ring_loss = rs_map_find(&gaps->ring_losses, i);
        if (ring_loss && !gaps->counted_by_event)
            event->lost += ring_loss->value;
        account->lost += event->lost;
    }
    rs_map_free(&gaps->ring_losses);
    gaps->counted_by_event = false;
}

void rs_gaps_free(struct rs_gaps *gaps)
{
    rs_map_free(&gaps->ring_losses);
    rs_map_free(&gaps->throttled_since);
    rs_map_free(&gaps->unsampled);
}
