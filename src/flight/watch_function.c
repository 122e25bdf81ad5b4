/* SPDX-License-Identifier: MIT */
/*
 * call:FUNCTION, slow:FUNCTION:LIMIT and --calls, by hardware breakpoints, which change neither the code nor the stack.
 *
 * A call's end is seen at the function's own return instructions when there are breakpoints for all of them. Otherwise,
 * and when it makes tail calls, it is seen where the call returns to, which each entry tells.
 *
 * When that costs too much, the limiter stops the breakpoints. call: and --calls then pause, and slow: turns to the
 * call sampler.
 *
 * USDT markers are watched in the same way where they cannot have probes: the first of a pair is the entry, and the
 * last the exits. Where they can, this only stands in with the call sampler; see watch_marker.c.
 */
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "codec/encode.h"
#include "flight/call_sampler.h"
#include "flight/schedule.h"
#include "flight/watcher.h"
#include "unwind/chain.h"

#define TICK (RS_SECOND / 4)
/* Records reach a watcher within this long. */
#define STREAM_DELAY (RS_SECOND / 2)
#define MAX_CALLERS 4096
/* How long a function must look calm before every call is timed again. It grows each time that this was wrong. */
#define SHORTEST_CALM (2 * RS_SECOND)
#define LONGEST_CALM (64 * RS_SECOND)
/* Past this many processes, new breakpoints for each would take too much locked memory. */
#define MOST_RESUMED 32
#define KEPT_PAUSES 64

struct new_caller {
    pid_t pid;
    uint64_t return_address;
    bool only_caller;
};

/* A time in which the limiter had stopped the breakpoints, on the records' clock. */
struct pause {
    uint64_t start, end;
};

struct function_watcher {
    struct rs_watcher watcher;
    const struct rs_arch *arch;
    struct perf_event_attr attr;
    struct rs_breakpoints breakpoints;
    struct rs_call_timer timer;
    struct rs_call_sampler sampler;
    struct rs_limiter *limiter; /* its own, or that of the probes for which it stands in */
    bool has_seen_entry;
    uint64_t calm;
    bool has_rounds;
    struct rs_map callers; /* by arming and return address: whether it calls this function alone */
    RS_VECTOR(struct new_caller) new_callers;
    struct pause pauses[KEPT_PAUSES]; /* the last ones: records come later than that, but never so much */
    size_t pause_count;
    struct rs_buffer call_record;
};

static struct function_watcher *self_of(struct rs_watcher *watcher)
{
    return RS_CONTAINER_OF(watcher, struct function_watcher, watcher);
}

static bool seeks_slow_calls(const struct function_watcher *self)
{
    return self->watcher.trigger->kind == RS_TRIGGER_SLOW;
}

static bool records_calls(const struct function_watcher *self)
{
    return self->watcher.trigger->kind == RS_TRIGGER_CALLS;
}

static bool times_calls(const struct function_watcher *self)
{
    return seeks_slow_calls(self) || records_calls(self);
}

static bool stands_in(const struct function_watcher *self)
{
    return self->limiter != &self->watcher.limiter;
}

static bool samples_calls(const struct function_watcher *self)
{
    return seeks_slow_calls(self) && self->watcher.limited_until == RS_NEVER;
}

static int attach(struct rs_watcher *watcher, struct rs_error *error)
{
    struct function_watcher *self = self_of(watcher);
    self->breakpoints.planned = watcher->position;
    self->breakpoints.finder.symbolizer = watcher->around->symbolizer;
    self->timer.fire = watcher->around->fire;
    self->timer.context = watcher->around->fire_context;
    self->sampler = (struct rs_call_sampler){&self->breakpoints, &self->timer, (size_t)sysconf(_SC_NPROCESSORS_ONLN)};
    if (seeks_slow_calls(self) &&
        (watcher->descriptor = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)) < 0)
        return rs_fail_errno(error, "trigger '%s' cannot have a timer", watcher->trigger->text);
    return 0;
}

static int verify(struct rs_watcher *watcher, struct rs_error *error)
{
    const struct rs_breakpoints *breakpoints = &self_of(watcher)->breakpoints;
    const struct rs_trigger *trigger = watcher->trigger;
    const struct rs_error *why = breakpoints->failure.code ? &breakpoints->failure : &breakpoints->finder.why_not;
    if (breakpoints->ever_armed || stands_in(self_of(watcher)))
        return 0;
    /* A command may be a script, and any target may load the file that was named later. */
    if ((watcher->around->target->scope == RS_SCOPE_TASKS && why->code) || (trigger->is_marker && why->code == EACCES))
        return rs_fail(error, why->code, "trigger '%s': %s%s", trigger->text, why->message,
                       why->code == ENOENT && !*trigger->file
                           ? " (for a library that is not loaded yet, write FUNCTION@FILE)"
                           : "");
    if (why->code && !breakpoints->failure.code)
        rs_flight_warn(watcher->around, "trigger '%s' waits for a program or library that has its function: %s",
                       trigger->text, why->message);
    return 0;
}

/* Where a hit is in its call. At an entry and at an exit the return address is on top, or in the link register. */
static bool read_point(const struct function_watcher *self, const struct rs_function_site *site,
                       const struct rs_sample *sample, bool has_returned, struct rs_call_point *point)
{
    const struct rs_arch *arch = self->arch;
    struct rs_registers registers;
    if (self->watcher.trigger->is_marker) {
        /* Markers pair up by thread, wherever its stack is. */
        *point = (struct rs_call_point){sample->time, sample->pid, sample->tid, .frame = ~(uint64_t)sample->tid};
        return true;
    }
    if (sample->user_regs.abi != PERF_SAMPLE_REGS_ABI_64 ||
        !rs_arch_read_registers(arch, &sample->user_regs, &registers))
        return false;
    *point = (struct rs_call_point){sample->time, sample->pid,       sample->tid, registers.values[arch->sp],
                                    registers.pc, site->on_goroutine};
    if (!has_returned && arch->has_link_register) {
        point->return_address = registers.values[arch->return_register];
    } else if (!has_returned) {
        struct rs_stack_copy stack = {sample->stack, point->frame, sample->stack_size};
        point->frame += sizeof(uint64_t);
        if (!rs_stack_read(&stack, stack.start, &point->return_address))
            return false;
    }
    point->frame = rs_site_frame(site, &registers, point->frame, point->return_address);
    return true;
}

static bool was_watched_throughout(const struct function_watcher *self, uint64_t start, uint64_t end)
{
    uint64_t stopped_at = self->watcher.limiter.stopped_at;
    for (size_t i = 0; i < RS_MIN(self->pause_count, KEPT_PAUSES); i++)
        if (start < self->pauses[i].end && end > self->pauses[i].start)
            return false;
    return !stopped_at || end <= stopped_at;
}

/* Makes a sample of a call that has ended by `point`. Its weight is its length, or 0 if its return went unseen. */
static int record_call(struct function_watcher *self, const struct rs_arming *arming, const struct rs_moment *moment,
                       const struct rs_call_point *point, uint64_t start, bool has_returned)
{
    const struct rs_surroundings *around = self->watcher.around;
    const struct rs_header_event *event = &around->header->events.items[moment->event];
    if (!records_calls(self) || !start || !was_watched_throughout(self, start, point->time))
        return 0;
    uint64_t chain[3 + RS_STACK_END_COUNT + 1] = {(uint64_t)PERF_CONTEXT_USER, arming->site.address,
                                                  point->return_address};
    struct rs_sample sample = {
        .fields = event->attr.sample_type,
        .misc = PERF_RECORD_MISC_USER,
        .ip = arming->site.address,
        .time = point->time,
        .id = event->ids.items[0],
        .period = 1,
        .pid = point->pid,
        .tid = point->tid,
        .cpu = rs_record_cpu(&event->layout, moment->record),
        .callchain = chain,
        .callchain_count = (uint32_t)rs_chain_put_end(chain, 3, RS_STACK_NOT_SAMPLED),
        .weight = has_returned ? RS_MAX(point->time - start, 1) : 0,
    };
    self->call_record.size = 0;
    if (rs_encode_sample(&self->call_record, &event->layout, &sample) < 0)
        return -ENOMEM;
    struct rs_moment call = {(const void *)self->call_record.data, moment->time, moment->event, moment->task};
    return around->keep(around->fire_context, &call, &sample);
}

static int enter(struct function_watcher *self, const struct rs_arming *arming, const struct rs_moment *moment,
                 const struct rs_call_point *point)
{
    if (self->callers.count >= MAX_CALLERS)
        rs_map_free(&self->callers);
    uint64_t key = rs_hash_pair(rs_hash_u64(arming->time), point->return_address);
    struct rs_map_entry *caller = rs_map_find(&self->callers, key);
    if (!caller) {
        if (!(caller = rs_map_insert(&self->callers, key)))
            return -ENOMEM;
        caller->value =
            rs_site_is_called_from(&self->breakpoints.finder, &arming->site, moment->task.user, point->return_address);
        if (!arming->exits.complete &&
            !rs_vector_push(&self->new_callers,
                            (struct new_caller){(pid_t)point->pid, point->return_address, caller->value}))
            return -ENOMEM;
    }
    if (seeks_slow_calls(self) && !rs_call_sampler_hit(&self->sampler, point, true, caller->value))
        return -ENOMEM;
    /* A goroutine now and then hits the entry twice in one call. */
    uint64_t earlier = point->on_goroutine ? 0 : rs_call_timer_start_of(&self->timer, point);
    int result = record_call(self, arming, moment, point, earlier, false);
    if (result < 0)
        return result;
    return samples_calls(self) || rs_call_timer_enter(&self->timer, point, caller->value) ? 0 : -ENOMEM;
}

static bool is_exit(const struct rs_arming *arming, uint64_t address)
{
    for (size_t i = 0; i < arming->exits.count; i++)
        if (arming->exits.offsets[i] - arming->site.offset == address - arming->site.address)
            return true;
    return false;
}

static void forget_calls(struct function_watcher *self, uint64_t time)
{
    rs_call_sampler_reset(&self->sampler, time);
    rs_call_timer_clear(&self->timer);
}

static int take_hit(struct function_watcher *self, const struct rs_arming *arming, const struct rs_moment *moment,
                    const struct rs_sample *sample)
{
    struct rs_call_point point;
    bool is_entry = sample->ip == arming->site.entry;
    if (!times_calls(self))
        return is_entry || is_exit(arming, sample->ip) ? rs_watcher_fire_for_hit(&self->watcher, moment) : 0;
    bool has_returned = !is_entry && !is_exit(arming, sample->ip);
    if (!read_point(self, &arming->site, sample, has_returned, &point)) {
        forget_calls(self, moment->time);
        return 0;
    }
    self->has_seen_entry |= is_entry;
    if (is_entry)
        return enter(self, arming, moment, &point);
    /* With the semaphores unset, the program may pass the first marker by and not the last. */
    if (stands_in(self) && !self->has_seen_entry)
        rs_call_timer_clear(&self->timer);
    uint64_t start = rs_call_timer_start_of(&self->timer, &point);
    bool is_its_return = rs_call_timer_leave(&self->timer, &point);
    if (records_calls(self))
        return record_call(self, arming, moment, &point, start, is_its_return);
    return has_returned || rs_call_sampler_hit(&self->sampler, &point, false, false) ? 0 : -ENOMEM;
}

static int take_sample(struct function_watcher *self, const struct rs_arming *arming, const struct rs_moment *moment,
                       const struct rs_sample *sample)
{
    const struct rs_planned_event *event = &rs_session_plan(self->watcher.around->session)->events.items[moment->event];
    /* A chain from frame pointers alone may hold stale addresses, which would be false proof. */
    if (!seeks_slow_calls(self) || self->watcher.trigger->is_marker || event->call_graph != RS_CALL_GRAPH_WHOLE)
        return 0;
    struct rs_stack_sighting sighting = {
        .time = moment->time,
        .tid = sample->tid,
        .chain = sample->callchain,
        .count = sample->callchain_count,
        .start = arming->site.address,
        .end = arming->site.address + arming->site.size,
        .begins_wait = event->role == RS_PLAN_WAIT,
    };
    rs_call_timer_sight(&self->timer, &sighting);
    return rs_call_sampler_sight(&self->sampler, sample->pid, &sighting) ? 0 : -ENOMEM;
}

static bool take_record(struct function_watcher *self, const struct rs_moment *moment)
{
    const struct perf_event_header *record = moment->record;
    if (seeks_slow_calls(self) && moment->task.thread && !rs_call_sampler_note(&self->sampler, moment))
        return false;
    if (record->type == PERF_RECORD_LOST && rs_watcher_owns(&self->watcher, moment))
        forget_calls(self, moment->time);
    else if (moment->task.thread && rs_is_switch(record) && !(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
        rs_call_timer_wake(&self->timer, (uint32_t)moment->task.thread->tid, moment->time);
    else if (moment->task.thread && record->type == PERF_RECORD_EXIT)
        rs_call_timer_end_thread(&self->timer, (uint32_t)moment->task.thread->tid);
    return true;
}

static void begin_sampling(struct function_watcher *self)
{
    struct rs_watcher *watcher = &self->watcher;
    uint64_t time = self->limiter->stopped_at, interval = rs_call_sampler_interval(watcher->trigger);
    rs_call_timer_finish(&self->timer, time);
    forget_calls(self, time);
    if (!watcher->limited_until && stands_in(self))
        rs_flight_warn(watcher->around,
                       "%s: timing every call would slow the program, so while they come this fast only some are "
                       "timed, without their arguments, and none where the program tests a marker's semaphore",
                       watcher->trigger->text);
    else if (!watcher->limited_until)
        rs_flight_warn(watcher->around,
                       "%s: timing every call would slow the program, so while they come this fast only some are "
                       "timed; a call of less than %.3g ms may be missed",
                       watcher->trigger->text, (double)(watcher->trigger->duration + interval) / RS_MILLISECOND);
    bool is_relapse = watcher->limited_until && time < watcher->limited_until + self->calm;
    self->calm = is_relapse ? RS_MIN(2 * self->calm, LONGEST_CALM) : SHORTEST_CALM;
    watcher->limited_until = RS_NEVER;
}

static int take(struct rs_watcher *watcher, const struct rs_moment *moment, const struct rs_sample *sample)
{
    struct function_watcher *self = self_of(watcher);
    uint64_t stopped_at = self->limiter->stopped_at;
    if (seeks_slow_calls(self) && stopped_at && moment->time > stopped_at && !samples_calls(self))
        begin_sampling(self);
    if (!sample)
        return (!times_calls(self) || take_record(self, moment)) && rs_breakpoints_note(&self->breakpoints, moment)
                   ? 0
                   : -ENOMEM;
    const struct rs_arming *arming = rs_map_pointer(&self->breakpoints.processes, sample->pid);
    if (arming && rs_watcher_owns(watcher, moment))
        return take_hit(self, arming, moment, sample);
    return arming ? take_sample(self, arming, moment, sample) : 0;
}

/* The descriptor brings a `settle` in which all records have been taken: at once, and then at each interval. */
static void set_rounds(struct function_watcher *self, uint64_t interval)
{
    struct itimerspec times = {{(time_t)(interval / RS_SECOND), (long)(interval % RS_SECOND)}, {0, interval != 0}};
    timerfd_settime(self->watcher.descriptor, 0, &times, NULL);
    self->has_rounds = interval != 0;
}

static bool sample_calls(struct function_watcher *self, uint64_t now)
{
    struct rs_watcher *watcher = &self->watcher;
    uint64_t expirations;
    if (self->limiter->stopped_at && !self->has_rounds)
        set_rounds(self, rs_call_sampler_interval(watcher->trigger));
    else if (watcher->is_ready && read(watcher->descriptor, &expirations, sizeof expirations) > 0) {
        if (!samples_calls(self))
            begin_sampling(self);
        if (!self->breakpoints.is_suspended)
            rs_breakpoints_suspend(&self->breakpoints);
        if (!rs_call_sampler_round(&self->sampler))
            return false;
        if ((stands_in(self) || self->breakpoints.processes.count <= MOST_RESUMED) &&
            rs_call_sampler_is_calm(&self->sampler, self->calm)) {
            set_rounds(self, 0);
            rs_session_resume_watches(watcher->around->session, self->limiter);
            if (stands_in(self))
                rs_call_sampler_stop(&self->sampler);
            else
                rs_call_sampler_hand_over(&self->sampler);
            watcher->limited_until = now;
        }
    }
    return true;
}

static int settle(struct rs_watcher *watcher, uint64_t now)
{
    struct function_watcher *self = self_of(watcher);
    rs_breakpoints_settle(&self->breakpoints);
    /* A place that also calls other functions cannot tell which of them came back. */
    for (const struct new_caller *caller = self->new_callers.items; self->new_callers.count;
         caller++, self->new_callers.count--) {
        if (caller->only_caller)
            rs_breakpoints_add_end(&self->breakpoints, caller->pid, caller->return_address);
        else
            rs_breakpoints_add_exits(&self->breakpoints, caller->pid);
    }
    watcher->awaits_code = !self->breakpoints.processes.count && !stands_in(self);
    if (!seeks_slow_calls(self)) {
        uint64_t stopped_at = watcher->limiter.stopped_at;
        if (stopped_at)
            rs_watcher_pace(watcher, now);
        if (stopped_at && watcher->limited_until == now)
            self->pauses[self->pause_count++ % KEPT_PAUSES] =
                (struct pause){stopped_at, rs_session_now(watcher->around->session)};
        return 0;
    }
    if (!sample_calls(self, now))
        return -ENOMEM;
    if (now >= watcher->deadline) {
        rs_call_timer_tick(&self->timer, rs_time_before(now, STREAM_DELAY));
        watcher->deadline = RS_NEVER;
    }
    if (self->timer.watched_count && watcher->deadline == RS_NEVER)
        watcher->deadline = now + TICK;
    return 0;
}

static int finish(struct rs_watcher *watcher, uint64_t now)
{
    rs_call_timer_finish(&self_of(watcher)->timer, now);
    return 0;
}

static void before_sweep(struct rs_watcher *watcher)
{
    rs_breakpoints_mark_objects(&self_of(watcher)->breakpoints);
}

static void after_sweep(struct rs_watcher *watcher)
{
    rs_site_finder_forget_swept(&self_of(watcher)->breakpoints.finder, watcher->around->objects);
}

static void release(struct rs_watcher *watcher)
{
    struct function_watcher *self = self_of(watcher);
    rs_breakpoints_free(&self->breakpoints);
    rs_call_timer_clear(&self->timer);
    rs_call_sampler_free(&self->sampler);
    rs_file_close(&watcher->descriptor);
    rs_map_free(&self->callers);
    rs_vector_free(&self->new_callers);
    rs_buffer_free(&self->call_record);
}

struct rs_watcher *rs_function_watcher_new(const struct rs_trigger *trigger, const struct rs_surroundings *around,
                                           uint64_t window, struct rs_error *error)
{
    static const struct rs_watcher_ops ops = {attach, verify, take, settle, finish, before_sweep, after_sweep, release};
    const struct rs_arch *arch = rs_arch_of(rs_unwind_arch_named(NULL));
    if (!arch) {
        rs_error_set(error, EOPNOTSUPP, "trigger '%s' needs x86-64 or arm64", trigger->text);
        return NULL;
    }
    struct function_watcher *self = rs_watcher_new(sizeof *self, &ops, trigger, around, error);
    if (!self)
        return NULL;
    self->arch = arch;
    self->limiter = &self->watcher.limiter;
    self->attr = rs_breakpoint_attr(0);
    if (times_calls(self)) {
        self->attr.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        self->attr.sample_regs_user = arch->perf_frame_mask;
        self->attr.sample_stack_user = sizeof(uint64_t);
    }
    if (records_calls(self)) {
        /* For the samples that are made of the hits. The kernel leaves both empty. */
        self->attr.sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_WEIGHT;
        self->attr.exclude_callchain_kernel = self->attr.exclude_callchain_user = 1;
    }
    self->breakpoints = (struct rs_breakpoints){around, .limiter = &self->watcher.limiter,
                                                .watches_ends = times_calls(self), .finder = {trigger}};
    /* Half the window, so that a snapshot of a hang also has what led up to it. */
    self->timer = (struct rs_call_timer){trigger, window / 2};
    self->watcher.planned = (struct rs_plan_trigger){
        trigger->text, &self->attr, times_calls(self) ? RS_CALL_GRAPH_NONE : RS_CALL_GRAPH_WHOLE, records_calls(self)};
    self->watcher.in_snapshots = !seeks_slow_calls(self);
    self->watcher.awaits_code = true;
    return &self->watcher;
}

struct rs_watcher *rs_stand_in_watcher_new(struct rs_watcher *probes, uint64_t window, struct rs_error *error)
{
    struct rs_watcher *watcher = rs_function_watcher_new(probes->trigger, probes->around, window, error);
    if (!watcher)
        return NULL;
    struct function_watcher *self = self_of(watcher);
    self->limiter = &probes->limiter;
    self->breakpoints.is_suspended = self->breakpoints.finder.ignores_semaphores = true;
    watcher->awaits_code = false;
    return watcher;
}
