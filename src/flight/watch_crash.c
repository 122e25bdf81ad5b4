/* SPDX-License-Identifier: MIT */
#include "flight/watch_crash.h"

#include <stdio.h>
#include <sys/epoll.h>

#include "base/clock.h"
#include "base/cursor.h"
#include "base/file.h"
#include "codec/encode.h"
#include "eventname/parser.h"
#include "flight/crash_stack.h"
#include "flight/deaths.h"
#include "flight/oom_kills.h"
#include "flight/signals.h"
#include "perfdata/tracing.h"
#include "unwind/arch.h"

/* Longer than the largest core dump takes; afterwards the pid is another process's. */
#define DYING_TIME (600 * RS_SECOND)
#define MAX_DYING 4096
#define MAX_AWAITED 64

/* A signal that reached a thread with no handler for it. */
struct fatal_signal {
    pid_t pid;
    int number;
    struct rs_crash_stack stack;  /* its time is always set */
    struct rs_tracer_report *raw; /* a copy, until the records before it are taken and it can be unwound */
};

struct death {
    pid_t pid;
    int signal_number;
};

struct crash_watcher {
    struct rs_watcher watcher;
    const struct rs_event_spec *tracepoint; /* NULL when it is closed to us */
    bool sees_signals, saw_target_crash;
    uint32_t number_offset; /* in the tracepoint's data */
    struct rs_deaths deaths;
    struct rs_oom_kills oom_kills;
    RS_VECTOR(struct death) dead; /* until the records before their deaths are taken */
    struct perf_event_attr faults;
    struct rs_raise_sites sites; /* its log is NULL unless that stands in for the tracepoint */
    bool may_set_breakpoint, told_of_pause, told_of_breakpoint;
    RS_VECTOR(struct fatal_signal) reported; /* by the tracer, oldest first */
    /*
     * Signals that dump no core. The kernel also ends threads with those at a normal exit or an exec, so the
     * process's status has to confirm them.
     */
    RS_VECTOR(struct fatal_signal) unconfirmed;
    struct rs_map dying; /* by pid: when its crash fired */
    struct rs_buffer record;
};

static struct crash_watcher *self_of(const struct rs_watcher *watcher)
{
    return RS_CONTAINER_OF(watcher, struct crash_watcher, watcher);
}

static void free_signal(struct fatal_signal *fatal)
{
    rs_vector_free(&fatal->stack.chain);
    free(fatal->raw);
}

static bool was_named(const struct rs_capture_target *target, pid_t pid)
{
    for (size_t i = 0; i < target->processes.count; i++)
        if (target->processes.items[i] == pid)
            return true;
    return pid == target->command && target->scope != RS_SCOPE_TASKS;
}

/* As a sample of the first event, so that every reader shows it beside the others. It weighs the least possible. */
static int add_last_sample(struct crash_watcher *self, const struct fatal_signal *fatal, uint64_t time)
{
    const struct rs_surroundings *around = self->watcher.around;
    const struct rs_header_event *event = &around->header->events.items[0];
    struct rs_moment moment = {.time = time};
    struct rs_sample sample = {
        .misc = PERF_RECORD_MISC_USER,
        .ip = fatal->stack.chain.items[1],
        .pid = (uint32_t)fatal->pid,
        .tid = (uint32_t)fatal->stack.tid,
        .time = time,
        .id = event->ids.items[0],
        .cpu = fatal->stack.cpu,
        .period = 1,
        .callchain = fatal->stack.chain.items,
        .callchain_count = (uint32_t)fatal->stack.chain.count,
    };
    self->record.size = 0;
    if (rs_machine_task(around->machine, fatal->pid, fatal->stack.tid, &moment.task, NULL) < 0 ||
        rs_encode_sample(&self->record, &event->layout, &sample) < 0)
        return -ENOMEM;
    moment.record = (const void *)self->record.data;
    return rs_history_add(around->history, &moment);
}

static void explain_absence(const struct crash_watcher *self, const struct fatal_signal *fatal)
{
    const char *why = "only page faults and calls of raise() or abort() are seen without privilege";
    if (!self->sites.log)
        return;
    if ((fatal->number == SIGSEGV || fatal->number == SIGBUS) &&
        rs_fault_log_status(self->sites.log).paused_until + RS_SECOND > fatal->stack.time)
        why = "page faults came too fast to watch them all";
    else if (fatal->number == SIGABRT)
        why = "it was sent by kill(), or there was no hardware breakpoint on raise()";
    rs_flight_warn(self->watcher.around, "the stack at which process %d got its signal is not known: %s; %s",
                   fatal->pid, why,
                   was_named(self->watcher.around->target, fatal->pid) && fatal->number != SIGKILL
                       ? "--ptrace sees this signal, and so does root"
                       : "root sees every signal");
}

static int fire(struct crash_watcher *self, const struct fatal_signal *fatal)
{
    if (self->dying.count >= MAX_DYING)
        rs_map_free(&self->dying);
    struct rs_map_entry *dying = rs_map_insert(&self->dying, (uint32_t)fatal->pid);
    if (!dying || (dying->value && fatal->stack.time < dying->value + DYING_TIME))
        return dying ? 0 : -ENOMEM;
    uint64_t time = dying->value = RS_MAX(fatal->stack.time, self->watcher.around->history->newest);

    struct rs_firing firing = rs_firing_of(RS_TRIGGER_CRASH, NULL, time);
    firing.pid = (uint32_t)fatal->pid;
    firing.tid = (uint32_t)fatal->stack.tid;
    firing.signal = fatal->number;
    bool has_stack = fatal->stack.chain.count >= 2 && !rs_chain_is_marker(fatal->stack.chain.items[1]);
    firing.stack = has_stack ? fatal->stack.source : NULL;
    self->saw_target_crash |= was_named(self->watcher.around->target, fatal->pid);
    rs_flight_fire(self->watcher.around, &firing);
    if (!has_stack)
        explain_absence(self, fatal);
    return has_stack ? add_last_sample(self, fatal, time) : 0;
}

static struct fatal_signal *find_unconfirmed(const struct crash_watcher *self, pid_t pid)
{
    for (size_t i = 0; i < self->unconfirmed.count; i++)
        if (self->unconfirmed.items[i].pid == pid)
            return &self->unconfirmed.items[i];
    return NULL;
}

static bool is_child_killed_for_memory(struct crash_watcher *self, pid_t pid, int signal_number)
{
    return signal_number == SIGKILL && !was_named(self->watcher.around->target, pid) &&
           rs_oom_kills_take(&self->oom_kills);
}

/* Takes the signal over. The kernel tells every thread of a killed process; the first one's stack is wanted most. */
static int take_signal(struct crash_watcher *self, struct fatal_signal *fatal)
{
    int result = 0;
    struct fatal_signal *earlier = find_unconfirmed(self, fatal->pid);
    if (rs_signal_dumps_core(fatal->number) || is_child_killed_for_memory(self, fatal->pid, fatal->number)) {
        result = fire(self, fatal);
    } else if (earlier && (earlier->stack.tid != earlier->pid || fatal->stack.tid == fatal->pid)) {
        free_signal(earlier);
        *earlier = *fatal;
        return 0;
    } else if (!earlier && was_named(self->watcher.around->target, fatal->pid)) {
        if (rs_vector_push(&self->unconfirmed, *fatal))
            return 0;
        result = -ENOMEM;
    }
    free_signal(fatal);
    return result;
}

int rs_crash_watcher_take_death(struct rs_watcher *watcher, pid_t pid, int signal_number)
{
    struct crash_watcher *self = self_of(watcher);
    if (!rs_signal_dumps_core(signal_number) && !was_named(watcher->around->target, pid) &&
        !is_child_killed_for_memory(self, pid, signal_number))
        signal_number = 0;
    struct fatal_signal found = {pid, signal_number};
    if (self->sites.log)
        found.stack = rs_crash_stack_find(&self->sites, pid, signal_number);
    found.stack.time = found.stack.source ? found.stack.time : rs_now();
    const struct fatal_signal *seen = find_unconfirmed(self, pid);
    struct fatal_signal fatal = {pid, signal_number, seen ? seen->stack : found.stack};
    int result = signal_number ? fire(self, &fatal) : 0;
    free_signal(&found);
    return result;
}

int rs_crash_watcher_collect_deaths(struct rs_watcher *watcher)
{
    struct crash_watcher *self = self_of(watcher);
    for (struct death death; rs_deaths_next(&self->deaths, &death.pid, &death.signal_number);)
        if (!rs_vector_push(&self->dead, death))
            return -ENOMEM;
    return 0;
}

static int take_tracepoint(struct crash_watcher *self, const struct rs_sample *sample)
{
    struct rs_cursor data = rs_cursor_over(sample->raw, sample->raw_size, false);
    rs_cursor_seek(&data, self->number_offset);
    struct fatal_signal fatal = {
        (pid_t)sample->pid, (int)rs_cursor_u32(&data), {"signal", sample->time, (pid_t)sample->tid, sample->cpu}};
    if (rs_crash_stack_set_chain(&fatal.stack, sample->callchain, sample->callchain_count)) {
        rs_crash_stack_infer_recursion(self->watcher.around, &fatal.stack);
        return take_signal(self, &fatal);
    }
    free_signal(&fatal);
    return -ENOMEM;
}

static bool unwind_report(const struct rs_surroundings *around, struct fatal_signal *fatal)
{
    static const struct perf_event_attr attr = {.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER};
    struct rs_task task;
    if (!fatal->raw->has_registers || rs_machine_task(around->machine, fatal->pid, fatal->stack.tid, &task, NULL) < 0)
        return true;
    struct rs_sample sample = {
        .fields = attr.sample_type,
        .misc = PERF_RECORD_MISC_USER,
        .tid = (uint32_t)fatal->stack.tid,
        .time = fatal->stack.time,
        .stack = fatal->raw->stack,
        .stack_size = fatal->raw->stack_size,
        .stack_capacity = sizeof fatal->raw->stack,
        .user_regs = {PERF_SAMPLE_REGS_ABI_64, rs_unwind_register_mask(rs_unwind_arch_named(NULL)),
                      fatal->raw->registers},
    };
    struct rs_chain chain = rs_stage_unwind(around->stage, &task, &attr, &sample);
    return rs_crash_stack_set_chain(&fatal->stack, chain.entries, chain.count);
}

static int take_reports_until(struct crash_watcher *self, uint64_t time)
{
    int result = 0;
    while (!result && self->reported.count && self->reported.items[0].stack.time <= time) {
        struct fatal_signal fatal = self->reported.items[0];
        memmove(self->reported.items, self->reported.items + 1, --self->reported.count * sizeof fatal);
        bool unwound = unwind_report(self->watcher.around, &fatal);
        free(fatal.raw);
        fatal.raw = NULL;
        fatal.stack.chain.count = unwound ? fatal.stack.chain.count : 0;
        result = take_signal(self, &fatal);
    }
    return result;
}

int rs_crash_watcher_take_report(struct rs_watcher *watcher, const struct rs_tracer_report *report)
{
    struct crash_watcher *self = self_of(watcher);
    if (self->reported.count == MAX_AWAITED)
        return 0;
    struct fatal_signal fatal = {
        report->pid, report->number, {"signal", report->time, report->tid}, malloc(sizeof *report)};
    if (!fatal.raw || !rs_vector_push(&self->reported, fatal)) {
        free(fatal.raw);
        return -ENOMEM;
    }
    memcpy(fatal.raw, report, offsetof(struct rs_tracer_report, stack) + report->stack_size);
    return 0;
}

static int take(struct rs_watcher *watcher, const struct rs_moment *moment, const struct rs_sample *sample)
{
    struct crash_watcher *self = self_of(watcher);
    const struct rs_thread *thread = moment->task.thread;
    if (sample && rs_watcher_owns(watcher, moment))
        return take_tracepoint(self, sample);
    if (moment->record->type == PERF_RECORD_FORK && thread && thread->pid == thread->tid &&
        !(moment->record->misc & PERF_RECORD_MISC_FORK_EXEC) && moment->time) {
        rs_map_remove(&self->dying, (uint32_t)thread->pid);
        if (!self->sees_signals && !self->sites.log)
            rs_deaths_watch(&self->deaths, thread->pid);
    }
    if (!sample && self->sites.log && self->may_set_breakpoint && !rs_raise_sites_note(&self->sites, moment))
        return -ENOMEM;
    return take_reports_until(self, moment->time);
}

/* A burst is no news. */
static void tell_of_limits(struct crash_watcher *self)
{
    const struct rs_surroundings *around = self->watcher.around;
    struct rs_fault_log_status status = rs_fault_log_status(self->sites.log);
    if (status.paused_time > RS_SECOND / 2 && !self->told_of_pause) {
        self->told_of_pause = true;
        rs_flight_warn(around, "page faults come too fast to watch them all cheaply, so a crash among them may lack "
                               "its stack; root sees every signal");
    }
    if (status.dropped_breakpoint && !self->told_of_breakpoint) {
        self->told_of_breakpoint = true;
        rs_flight_warn(around, "a process calls raise() too often to watch it cheaply, so an abort there may lack its "
                               "stack; root sees every signal");
    }
}

static int settle(struct rs_watcher *watcher, uint64_t now)
{
    struct crash_watcher *self = self_of(watcher);
    rs_oom_kills_keep_up(&self->oom_kills, now);
    /* Both need the records that came before them. */
    int result = take_reports_until(self, watcher->around->caught_up_at);
    if (watcher->is_ready) {
        for (size_t i = 0; !result && i < self->dead.count; i++)
            result = rs_crash_watcher_take_death(watcher, self->dead.items[i].pid, self->dead.items[i].signal_number);
        self->dead.count = 0;
    }
    if (self->sites.log) {
        rs_raise_sites_settle(&self->sites);
        watcher->awaits_code &= !self->sites.processes.count;
        tell_of_limits(self);
    }
    return result;
}

static void write_filter(const struct rs_capture_target *target, struct rs_buffer *filter)
{
    bool names_processes = target->command || target->processes.count;
    const char *separator = "";
    rs_buffer_text(filter, "sa_handler == 0 && (");
    for (int number = 1; number <= SIGSYS; number++) {
        if (rs_signal_dumps_core(number) || (number == SIGKILL && names_processes)) {
            rs_buffer_printf(filter, "%ssig == %d", separator, number);
            separator = " || ";
        }
    }
    rs_buffer_text(filter, ")");
}

static void watch_child(void *deaths, pid_t pid)
{
    rs_deaths_watch(deaths, pid);
}

/* What goes wrong here costs a stack, and is no reason not to record. */
static void open_fault_log(struct crash_watcher *self)
{
    const struct rs_surroundings *around = self->watcher.around;
    const struct rs_plan *plan = rs_session_plan(around->session);
    struct rs_fault_log_settings settings = {around->target, plan->trigger_ring_size,
                                             plan->settings.overwrite ? 2 * RS_SECOND : RS_SECOND / 20, watch_child,
                                             &self->deaths};
    struct rs_error error;
    if (rs_capture_target_is_cpu_wide(around->target))
        rs_error_set(&error, EPERM, "this user may not use the signal:signal_deliver tracepoint");
    else if (!rs_arch_of(rs_unwind_arch_named(NULL)))
        rs_error_set(&error, EOPNOTSUPP, "that needs x86-64 or arm64");
    else
        self->sites.log = rs_fault_log_open(&settings, &error);
    if (!self->sites.log)
        rs_flight_warn(around, "a crash's snapshot may lack the faulting stack: %s", error.message);
    self->watcher.awaits_code = self->sites.log != NULL;
}

static int attach(struct rs_watcher *watcher, struct rs_error *error)
{
    struct crash_watcher *self = self_of(watcher);
    const struct rs_surroundings *around = watcher->around;
    rs_oom_kills_keep_up(&self->oom_kills, rs_now());
    if ((self->deaths.epoll = watcher->descriptor = epoll_create1(EPOLL_CLOEXEC)) < 0)
        return rs_fail_errno(error, "cannot watch for crashes");
    for (size_t i = 0; i < around->target->processes.count; i++)
        rs_deaths_watch(&self->deaths, around->target->processes.items[i]);

    /* The kernel turns each fatal signal that dumps no core into SIGKILL for all threads. */
    struct rs_buffer filter = {0};
    uint32_t size;
    write_filter(around->target, &filter);
    self->sees_signals =
        self->tracepoint && !filter.failed &&
        rs_tracing_data_field(around->header, self->tracepoint->attr->config, "sig", &self->number_offset, &size) &&
        rs_session_watch(around->session, watcher->position, NULL, rs_buffer_string(&filter), 0, NULL);
    rs_buffer_free(&filter);
    if (self->sees_signals)
        return 0;
    for (size_t i = 0; around->target->tree && i < around->target->descendants.count; i++)
        rs_deaths_watch(&self->deaths, around->target->descendants.items[i]);
    open_fault_log(self);
    return 0;
}

static void after_sweep(struct rs_watcher *watcher)
{
    rs_site_finder_forget_swept(&self_of(watcher)->sites.finder, watcher->around->objects);
}

static void release(struct rs_watcher *watcher)
{
    struct crash_watcher *self = self_of(watcher);
    for (size_t i = 0; i < self->reported.count; i++)
        free_signal(&self->reported.items[i]);
    for (size_t i = 0; i < self->unconfirmed.count; i++)
        free_signal(&self->unconfirmed.items[i]);
    rs_vector_free(&self->reported);
    rs_vector_free(&self->unconfirmed);
    rs_vector_free(&self->dead);
    rs_raise_sites_free(&self->sites);
    rs_fault_log_close(self->sites.log);
    rs_deaths_free(&self->deaths);
    rs_file_close(&watcher->descriptor);
    rs_map_free(&self->dying);
    rs_buffer_free(&self->record);
}

void rs_crash_watcher_await_deaths(struct rs_watcher *watcher)
{
    const struct rs_capture_target *target = watcher->around->target;
    for (size_t i = 0; i < target->processes.count; i++)
        rs_deaths_await(&self_of(watcher)->deaths, target->processes.items[i]);
}

bool rs_crash_watcher_saw_target_crash(const struct rs_watcher *watcher)
{
    return self_of(watcher)->saw_target_crash;
}

bool rs_crash_watcher_free_breakpoint(struct rs_watcher *watcher)
{
    struct crash_watcher *self = self_of(watcher);
    bool had_any = self->sites.processes.count;
    self->may_set_breakpoint = watcher->awaits_code = false;
    rs_raise_sites_free(&self->sites);
    return had_any;
}

bool rs_crash_watcher_sees_signals(const struct rs_watcher *watcher)
{
    return self_of(watcher)->sees_signals;
}

struct rs_watcher *rs_crash_watcher_new(const struct rs_trigger *trigger, const struct rs_surroundings *around,
                                        struct rs_event_parser *parser, struct rs_error *error)
{
    static const struct rs_watcher_ops ops = {
        .attach = attach, .take = take, .settle = settle, .after_sweep = after_sweep, .release = release};
    struct crash_watcher *self = rs_watcher_new(sizeof *self, &ops, trigger, around, error);
    if (!self)
        return NULL;
    self->deaths = (struct rs_deaths){PTHREAD_MUTEX_INITIALIZER, -1};
    self->sites.around = around;
    self->may_set_breakpoint = true;
    if ((self->tracepoint = rs_event_parser_parse_one(parser, "signal:signal_deliver", NULL))) {
        self->watcher.planned =
            (struct rs_plan_trigger){self->tracepoint->name, self->tracepoint->attr, RS_CALL_GRAPH_WHOLE};
    } else {
        /* The session never opens this, but leaves locked memory for the fault log's rings. */
        self->faults = (struct perf_event_attr){PERF_TYPE_SOFTWARE, sizeof self->faults, PERF_COUNT_SW_PAGE_FAULTS,
                                                .exclude_kernel = 1};
        self->watcher.planned = (struct rs_plan_trigger){"page-faults", &self->faults, RS_CALL_GRAPH_NONE};
    }
    return &self->watcher;
}
