/* SPDX-License-Identifier: MIT */
/* Each thread's waits for a CPU, and who had it instead. */
#include "base/clock.h"
#include "codec/record.h"
#include "latency/kinds.h"
#include "latency/search.h"
#include "latency/shares.h"
#include "perfdata/tracing.h"
#include "profile/wakings.h"

/* From the record of the task that leaves to that of the one that comes. */
#define LONGEST_SWITCH (50 * RS_MICROSECOND)

/* A task's time on one CPU. */
struct turn {
    uint64_t start, end;
    uint32_t life;    /* or RS_NONE, for a task that was not recorded */
    const char *comm; /* of such a task */
};

struct cpu {
    RS_VECTOR(struct turn) turns; /* in order */
    uint64_t last_switch;
    uint32_t runner; /* the life that was switched in then, plus one; or 0 */
};

struct runnable {
    struct rs_lives lives;
    uint32_t switch_event; /* that sees the tasks which were not recorded; or RS_NONE */
    const struct rs_tracing_field *comm_field;
    struct rs_string_table comms;
    struct rs_map cpus;
    struct rs_shares shares;
    struct rs_latency_table table;
};

static bool end_turn(struct cpu *cpu, uint64_t time, uint32_t life, const char *comm)
{
    struct turn turn = {cpu->last_switch, time, life, comm};
    cpu->last_switch = RS_MAX(cpu->last_switch, time);
    cpu->runner = 0;
    return turn.start >= turn.end || rs_vector_push(&cpu->turns, turn);
}

static bool on_record(void *state, struct rs_totals *totals, const struct rs_pipeline_item *item)
{
    struct runnable *self = state;
    uint32_t type = item->record->type;
    if (!rs_lives_record(state, totals, item))
        return false;
    if ((!rs_is_switch(item->record) && type != PERF_RECORD_EXIT) || !item->task.thread ||
        item->task.thread->tid <= 0 || item->cpu == RS_NONE || !item->time)
        return true;
    struct cpu *cpu = rs_map_object(&self->cpus, item->cpu, sizeof *cpu);
    uint32_t life = rs_life_of(&self->lives, item->task.thread);
    if (!cpu || life == RS_NONE)
        return false;
    if (type == PERF_RECORD_EXIT || (item->record->misc & PERF_RECORD_MISC_SWITCH_OUT))
        return end_turn(cpu, item->time, life, NULL);
    struct turn *last = cpu->turns.count ? &cpu->turns.items[cpu->turns.count - 1] : NULL;
    if (last && last->end == cpu->last_switch && item->time - last->end < LONGEST_SWITCH)
        last->end = item->time;
    cpu->last_switch = RS_MAX(cpu->last_switch, item->time);
    cpu->runner = life + 1;
    return true;
}

/* Only a switch from one task straight to another is recorded. Nobody waits for a CPU that goes idle. */
static bool on_sample(void *state, struct rs_totals *totals, struct rs_analysed_sample *analysed)
{
    struct runnable *self = state;
    const struct rs_pipeline_item *item = analysed->item;
    struct rs_sample sample;
    if (item->event != self->switch_event ||
        rs_sample_decode(&totals->header->events.items[item->layout_event].layout, item->record, &sample, NULL) < 0)
        return rs_lives_sample(state, totals, analysed);
    struct cpu *cpu = rs_map_object(&self->cpus, item->cpu, sizeof *cpu);
    if (!cpu)
        return false;
    const struct rs_thread *thread = item->task.thread;
    const struct rs_map_entry *known = thread ? rs_map_find(&self->lives.by_tid, (uint32_t)thread->tid) : NULL;
    const struct rs_life *life = known && known->value ? &self->lives.all.items[known->value - 1] : NULL;
    /* A recorded thread's own record follows. */
    if (life && life->is_recorded && life->end == UINT64_MAX)
        return true;
    struct rs_cursor name = rs_tracing_bytes(totals->header, self->comm_field, &sample);
    uint32_t comm =
        rs_string_table_id(&self->comms, (const char *)name.at, strnlen((const char *)name.at, rs_cursor_left(&name)));
    return comm != RS_NONE && end_turn(cpu, item->time, RS_NONE, self->comms.strings.items[comm]);
}

static bool blame(struct runnable *self, uint32_t key, const char *comm, uint64_t time)
{
    return !time ||
           rs_latency_blame(&self->table, self->lives.totals, key, (struct rs_latency_cause){comm, RS_NONE, time});
}

/* Blames the turns of the first of `cpus`, and leaves the time between them to the next. */
static bool blame_turns(struct runnable *self, uint32_t key, const uint32_t *cpus, size_t count, uint64_t from,
                        uint64_t to)
{
    if (from >= to || !count)
        return blame(self, key, "[idle or unknown]", to - RS_MIN(from, to));
    const struct cpu *cpu = rs_map_pointer(&self->cpus, *cpus);
    for (size_t at = cpu ? rs_first_after(&cpu->turns, struct turn, end, from) : 0;
         cpu && at < cpu->turns.count && cpu->turns.items[at].start < to; at++) {
        const struct turn *turn = &cpu->turns.items[at];
        struct rs_life_span taken = {turn->life, RS_MAX(turn->start, from), RS_MIN(turn->end, to), 1};
        /* Another's turn is known only by its end. If that came after the wait, the CPU may have been idle. */
        if (turn->life == key || (turn->life == RS_NONE && turn->end > to && turn->start + RS_MILLISECOND < from))
            continue;
        if (!blame_turns(self, key, cpus + 1, count - 1, from, taken.from) ||
            !(turn->life == RS_NONE ? blame(self, key, turn->comm, taken.to - taken.from)
                                    : rs_shares_add_run(&self->shares, key, taken)))
            return false;
        from = taken.to;
    }
    return blame_turns(self, key, cpus + 1, count - 1, from, to);
}

static bool add_wait(struct runnable *self, uint32_t key, const struct rs_life_wait *wait)
{
    struct rs_totals *totals = self->lives.totals;
    struct rs_latency_span span = {rs_lives_thread(&self->lives, wait->name), wait->start, wait->end, wait->stack,
                                   wait->cpu};
    if (wait->state != RS_STATE_RUNNABLE || !rs_latency_keeps(totals, &span))
        return true;
    if (!rs_latency_add(&self->table, totals, key, &span))
        return false;
    if (wait->delay)
        return blame(self, key, wait->delay == RS_DELAY_QUOTA ? "[cgroup quota]" : "[hypervisor]",
                     wait->end - wait->start);
    /* A preempted thread stays in its CPU's queue until it is moved, and a woken one mostly runs where it is put. */
    uint32_t cpus[] = {wait->was_preempted ? wait->first_cpu : wait->cpu, wait->cpu};
    return blame_turns(self, key, cpus, 1 + (cpus[0] != cpus[1]), wait->start, wait->end);
}

static bool add_life(struct runnable *self, uint32_t key)
{
    const struct rs_life *life = &self->lives.all.items[key];
    bool ok = true;
    for (size_t i = 0; ok && i < life->waits.count; i++)
        ok = add_wait(self, key, &life->waits.items[i]);
    for (size_t i = 0; ok && i < life->samples.count; i++) {
        const struct rs_life_sample *sample = &life->samples.items[i];
        ok = !sample->is_steal || add_wait(self, key,
                                           &(struct rs_life_wait){.start = sample->time - sample->weight,
                                                                  .end = sample->time,
                                                                  .name = sample->name,
                                                                  .stack = sample->stack,
                                                                  .cpu = RS_NONE,
                                                                  .state = RS_STATE_RUNNABLE,
                                                                  .delay = RS_DELAY_HYPERVISOR});
    }
    return ok;
}

/* By the thread's last name, since its longest wait may have come before an exec. */
static void name_row(void *context, const struct rs_profile *profile RS_UNUSED, struct rs_latency_row *row,
                     struct rs_buffer *name)
{
    const struct rs_lives *lives = context;
    rs_buffer_text(name, rs_lives_thread(lives, lives->all.items[row->key].name)->comm);
}

static bool publish(void *state, struct rs_profile *profile, const struct rs_renumbering *numbers)
{
    struct runnable *self = state;
    self->shares.lives = &self->lives;
    bool ok = rs_lives_seal(&self->lives, profile, numbers);
    for (const struct rs_map_entry *entry = NULL; ok && (entry = rs_map_next(&self->cpus, entry));) {
        struct cpu *cpu = entry->pointer;
        ok = !cpu->runner || end_turn(cpu, self->lives.last_time, cpu->runner - 1, NULL);
    }
    for (uint32_t i = 0; ok && i < self->lives.all.count; i++)
        ok = add_life(self, i);
    ok = ok && rs_shares_settle(&self->shares) && rs_shares_blame(&self->shares, &self->table);
    if (ok && !self->lives.has_wakings)
        ok = rs_latency_note(&self->table, "Only waits after a preemption count, and only recorded tasks are named; "
                                           "the rest takes root");
    return ok && rs_latency_publish(&self->table, profile, numbers, name_row, &self->lives);
}

static int start(void *state, struct rs_totals *totals, const void *settings RS_UNUSED, struct rs_error *error)
{
    struct runnable *self = state;
    self->switch_event = RS_NONE;
    for (uint32_t i = 0; i < totals->header->events.count; i++) {
        const struct rs_header_event *event = &totals->header->events.items[i];
        if (!event->name || strcmp(event->name, RS_OTHERS_SWITCHES) != 0)
            continue;
        self->comm_field = rs_tracing_field(rs_tracing_format(totals->header, event->attr.config), "prev_comm");
        self->switch_event = self->comm_field ? i : RS_NONE;
    }
    return rs_lives_start(&self->lives, totals, error);
}

static void release(void *state)
{
    struct runnable *self = state;
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&self->cpus, entry));)
        rs_vector_free(&((struct cpu *)entry->pointer)->turns);
    rs_map_free_objects(&self->cpus);
    rs_lives_free(&self->lives);
    rs_string_table_free(&self->comms);
    rs_shares_free(&self->shares);
    rs_latency_table_free(&self->table);
}

const struct rs_analyser rs_runnable_latency_analyser = {
    sizeof(struct runnable), start, on_record, on_sample, .publish = publish, .release = release,
};
