/* SPDX-License-Identifier: MIT */
#include "flight/fault_log.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/system.h"
#include "base/thread.h"
#include "capture/event_channel.h"
#include "capture/procfs.h"
#include "flight/schedule.h"
#include "ring/recent.h"
#include "unwind/unwinder.h"

/* Each CPU may log a fault this often on average, and a burst that covers a program's start or a stack's overflow. */
#define TIME_FOR_EACH_FAULT (250 * RS_MICROSECOND)
#define BURST_TIME (4096 * TIME_FOR_EACH_FAULT)
#define FAULTS_FOR_EACH_WAKE 256
/* The smallest ring holds seven stack copies. */
#define FAULTS_FOR_EACH_STACK 5
/* Switching visits every thread's events, and may take this small a share of the time. */
#define PAUSE_FOR_EACH_SWITCH 50
#define TOO_MANY_CALLS 6
#define MAX_ACTS 64
#define MAX_SURVIVORS 4096

#define LARGEST_STACK_COPY (32 * RS_KIB)
#define SMALLEST_RING (64 * RS_KIB)
#define TASK_RING (16 * RS_KIB)
/* For the registers and the kernel's chain of frame pointers. */
#define MAX_FRAMES 127
#define SAMPLE_OVERHEAD 1536

/* One group, so that they pause together. Forks and exits are still told then. */
enum {
    FAULT,
    MINOR_FAULT, /* these two tell that it was completed */
    MAJOR_FAULT,
    STACK, /* now and then, at completion: a stack that grows cannot be copied before that */
    TASKS, /* forks, exits and a sample now and then, in forward rings that wake our thread */
    EVENT_COUNT
};

/* How all our samples begin. */
struct sample_head {
    struct perf_event_header header;
    uint64_t id, ip;
    uint32_t pid, tid;
    uint64_t time;
};

struct cpu_log {
    struct rs_ring *ring;
    uint64_t charged, paid_until; /* the position up to which its faults are counted, and when they are paid for */
    uint64_t indexed;             /* the position of its newest record at the last look */
    uint64_t whole_since;         /* at that look it held all records from this time on */
};

struct place {
    const struct cpu_log *cpu;
    uint64_t position, time; /* the time is 0 for none */
    size_t size;
};

struct thread_log {
    pid_t pid, tid;
    struct place fault, call, stack;
    uint64_t completed_at;
};

struct rs_fault_log {
    struct rs_fault_log_settings settings;
    struct rs_event_channel *channel;
    struct rs_cpus *cpus;
    size_t largest_record, spare_descriptors;
    pthread_t thread;
    bool has_thread;
    int stop_event;

    pthread_mutex_t lock; /* for all that follows */
    RS_VECTOR(struct cpu_log) logs;
    RS_VECTOR(struct rs_event_list *) breakpoints;
    RS_VECTOR(struct thread_log) threads; /* those that the rings showed at the last look */
    RS_VECTOR(struct rs_last_act) acts;   /* oldest first */
    struct rs_map survivors;              /* by tid: when it was last seen asleep after a fault or a call */
    struct rs_fault_log_status status;
    uint64_t resumed_at;
    bool is_paused, has_looked;
};

static struct rs_event *fault_event(const struct rs_fault_log *log)
{
    return rs_event_list_at(log->channel->list, FAULT);
}

const struct rs_layout *rs_fault_log_layout(const struct rs_fault_log *log)
{
    return rs_event_layout(fault_event(log));
}

const struct perf_event_attr *rs_fault_log_attr(const struct rs_fault_log *log)
{
    return rs_event_attr(fault_event(log));
}

/* Reading the rings ------------------------------------------------------------------------------------------------ */

static struct thread_log *find_thread(struct rs_fault_log *log, pid_t tid)
{
    for (size_t i = log->threads.count; i-- > 0;)
        if (log->threads.items[i].tid == tid)
            return &log->threads.items[i];
    return NULL;
}

static void drop_breakpoint(struct rs_fault_log *log, uint64_t id)
{
    for (size_t i = 0; i < log->breakpoints.count; i++)
        if (rs_event_list_find(log->breakpoints.items[i], id))
            rs_event_list_disable(log->breakpoints.items[i], NULL);
    log->status.dropped_breakpoint = true;
}

static void index_ring(struct rs_fault_log *log, struct cpu_log *cpu)
{
    struct sample_head head;
    uint64_t newest = rs_ring_newest(cpu->ring), position = newest, oldest_time = RS_NEVER;
    unsigned new_calls = 0;
    for (; position && rs_ring_read_recent(cpu->ring, position, &head, sizeof head, log->largest_record) &&
           head.header.size;
         position += head.header.size) {
        struct thread_log *thread = find_thread(log, (pid_t)head.tid);
        if (head.header.type != PERF_RECORD_SAMPLE)
            continue;
        if (!thread && !rs_vector_push(&log->threads, (struct thread_log){(pid_t)head.pid, (pid_t)head.tid}))
            break;
        thread = thread ? thread : &log->threads.items[log->threads.count - 1];
        oldest_time = head.time;
        if (head.header.size == sizeof head) {
            thread->completed_at = RS_MAX(thread->completed_at, head.time);
            continue;
        }
        const struct rs_event *event = rs_event_list_find(log->channel->list, head.id);
        struct place *place = !event ? &thread->call : event == fault_event(log) ? &thread->fault : &thread->stack;
        if (head.time > place->time)
            *place = (struct place){cpu, position, head.time, head.header.size};
        if (!event && position - newest < cpu->indexed - newest && ++new_calls == TOO_MANY_CALLS)
            drop_breakpoint(log, head.id);
    }
    cpu->indexed = newest;
    cpu->whole_since = position ? oldest_time : 0;
}

static void look(struct rs_fault_log *log)
{
    if (log->has_looked)
        return;
    log->has_looked = true;
    log->threads.count = 0;
    for (size_t i = 0; i < log->logs.count; i++)
        index_ring(log, &log->logs.items[i]);
}

/* Whether the log would hold the completion of the thread's last fault, had there been one. It ended on `last_cpu`. */
static bool saw_all_since(const struct rs_fault_log *log, const struct place *fault, int last_cpu)
{
    if (log->is_paused || log->resumed_at >= fault->time)
        return false;
    for (size_t i = 0; rs_ring_cpu(fault->cpu->ring) != last_cpu && i < log->logs.count; i++)
        if (log->logs.items[i].whole_since > fault->time)
            return false;
    return true;
}

static void remove_act(struct rs_fault_log *log, size_t index)
{
    struct rs_last_act *act = &log->acts.items[index];
    memmove(act, act + 1, (--log->acts.count - index) * sizeof *act);
}

/* Every thread that exits leaves a completed fault, and those are worth least. */
static void make_room(struct rs_fault_log *log)
{
    size_t index = 0;
    if (log->acts.count < MAX_ACTS)
        return;
    while (index < MAX_ACTS && log->acts.items[index].kind != RS_ACT_FAULT)
        index++;
    free(log->acts.items[index % MAX_ACTS].record);
    remove_act(log, index % MAX_ACTS);
}

static void save_act(struct rs_fault_log *log, const struct thread_log *thread, const struct place *place,
                     enum rs_last_act_kind kind, uint64_t ended_at)
{
    const struct rs_map_entry *survivor = rs_map_find(&log->survivors, (uint32_t)thread->tid);
    if (!place->time || (survivor && survivor->value > place->time))
        return;
    for (size_t i = 0; i < log->acts.count; i++)
        if (log->acts.items[i].tid == thread->tid && log->acts.items[i].time == place->time)
            return;
    const struct rs_ring *ring = place->cpu->ring;
    struct rs_last_act act = {kind,        thread->pid, thread->tid,        (uint32_t)rs_ring_cpu(ring),
                              place->time, ended_at,    malloc(place->size)};
    make_room(log);
    if (!act.record || !rs_ring_read_recent(ring, place->position, act.record, place->size, log->largest_record) ||
        !rs_vector_push(&log->acts, act))
        free(act.record);
}

static void save_thread(struct rs_fault_log *log, const struct thread_log *thread, int last_cpu, uint64_t ended_at)
{
    bool refused = thread->fault.time > thread->completed_at && saw_all_since(log, &thread->fault, last_cpu);
    save_act(log, thread, &thread->fault, refused ? RS_ACT_REFUSED_FAULT : RS_ACT_FAULT, ended_at);
    if (refused)
        save_act(log, thread, &thread->stack, RS_ACT_EARLIER_STACK, ended_at);
    save_act(log, thread, &thread->call, RS_ACT_CALL, ended_at);
}

static void take_task_record(struct rs_fault_log *log, const struct perf_event_header *raw, int cpu)
{
    struct rs_record record;
    if ((raw->type != PERF_RECORD_FORK && raw->type != PERF_RECORD_EXIT) ||
        rs_record_decode(rs_event_layout(rs_event_list_at(log->channel->list, TASKS)), raw, &record, NULL) < 0)
        return;
    if (record.type == PERF_RECORD_FORK) {
        if (record.task.pid == record.task.tid)
            log->settings.on_fork(log->settings.context, (pid_t)record.task.pid);
        return;
    }
    look(log);
    const struct thread_log *thread = find_thread(log, (pid_t)record.task.tid);
    if (thread)
        save_thread(log, thread, cpu, record.task.time);
}

static void follow_tasks(struct rs_fault_log *log)
{
    for (size_t i = 0; i < rs_event_list_ring_count(log->channel->list); i++) {
        struct rs_ring *ring = rs_event_list_ring(log->channel->list, i);
        if (rs_ring_is_overwrite(ring) || !rs_ring_pending(ring))
            continue;
        struct rs_batch batch = rs_batch_begin(ring);
        /* A look must be later than the exits that it serves. */
        log->has_looked = false;
        for (const struct perf_event_header *record; (record = rs_batch_next(&batch));)
            take_task_record(log, record, rs_ring_cpu(ring));
        rs_batch_end(&batch);
    }
}

static bool lives_on(const struct rs_task_status *status)
{
    return status->state == 'S' && !status->is_dying;
}

/* A thread that sleeps has handled its signal. One that dumps core may take longer than its records last. */
static void check_on_threads(struct rs_fault_log *log)
{
    struct rs_task_status status;
    log->has_looked = false;
    look(log);
    if (log->survivors.count >= MAX_SURVIVORS)
        rs_map_free(&log->survivors);
    for (size_t i = 0; i < log->threads.count; i++) {
        const struct thread_log *thread = &log->threads.items[i];
        uint64_t time = RS_MAX(thread->fault.time > thread->completed_at ? thread->fault.time : 0, thread->call.time);
        struct rs_map_entry *survivor = time ? rs_map_insert(&log->survivors, (uint32_t)thread->tid) : NULL;
        if (!survivor || survivor->value > time || !rs_task_status_read(thread->pid, thread->tid, &status))
            continue;
        if (status.is_dying)
            save_thread(log, thread, status.cpu, rs_now());
        else if (lives_on(&status))
            survivor->value = time + 1;
    }
    for (size_t i = log->acts.count; i-- > 0;) {
        const struct rs_last_act *act = &log->acts.items[i];
        if (act->kind != RS_ACT_FAULT && rs_task_status_read(act->pid, act->pid, &status) && lives_on(&status)) {
            free(act->record);
            remove_act(log, i);
        }
    }
}

/* Bounding the cost ------------------------------------------------------------------------------------------------ */

/* A thread that starts during the call may copy its parent's old state and be passed over, so it is made twice. */
static void set_paused(struct rs_fault_log *log, bool paused)
{
    for (int i = 0; i < 2; i++)
        (paused ? rs_event_disable : rs_event_enable)(fault_event(log), NULL);
    log->is_paused = paused;
}

static void limit_rate(struct rs_fault_log *log, uint64_t now)
{
    uint64_t paid_until = 0;
    for (struct cpu_log *cpu = log->logs.items; cpu < log->logs.items + log->logs.count; cpu++) {
        uint64_t newest = rs_ring_newest(cpu->ring);
        uint64_t faults = (cpu->charged - newest) / (log->largest_record - SAMPLE_OVERHEAD);
        cpu->charged = newest;
        cpu->paid_until = RS_MAX(cpu->paid_until, now) + faults * TIME_FOR_EACH_FAULT;
        paid_until = RS_MAX(paid_until, cpu->paid_until);
    }
    if (log->is_paused && now >= log->status.paused_until) {
        log->resumed_at = now;
        set_paused(log, false);
    } else if (!log->is_paused && paid_until > now + BURST_TIME) {
        uint64_t began = rs_clock_read(CLOCK_THREAD_CPUTIME_ID);
        set_paused(log, true);
        uint64_t switching = rs_clock_read(CLOCK_THREAD_CPUTIME_ID) - began;
        uint64_t pause = RS_MAX(paid_until - BURST_TIME - now, PAUSE_FOR_EACH_SWITCH * switching);
        log->status.paused_until = now + pause;
        log->status.paused_time += pause;
    }
}

static void *run(void *argument)
{
    struct rs_fault_log *log = argument;
    struct pollfd waits[] = {{log->stop_event, POLLIN}, {rs_event_list_poll_fd(log->channel->list), POLLIN}};
    pthread_setname_np(pthread_self(), "ringside-faults");
    rs_thread_become_prompt(false);
    for (uint64_t next_check = 0; !waits[0].revents;) {
        pthread_mutex_lock(&log->lock);
        if (rs_event_list_poll(log->channel->list, 0, NULL) == 0)
            waits[1].fd = -1;
        follow_tasks(log);
        uint64_t now = rs_now();
        limit_rate(log, now);
        if (now >= next_check) {
            check_on_threads(log);
            next_check = now + log->settings.idle_time;
        }
        uint64_t until = log->is_paused ? RS_MIN(next_check, log->status.paused_until) : next_check;
        pthread_mutex_unlock(&log->lock);
        poll(waits, RS_COUNT_OF(waits), (int)(rs_time_before(until, now) / RS_MILLISECOND + 1));
    }
    return NULL;
}

/* Opening ---------------------------------------------------------------------------------------------------------- */

static struct perf_event_attr attr_for(const struct rs_fault_log *log, int event)
{
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attr,
        .config = event == MINOR_FAULT || event == STACK ? PERF_COUNT_SW_PAGE_FAULTS_MIN
                  : event == MAJOR_FAULT                 ? PERF_COUNT_SW_PAGE_FAULTS_MAJ
                                                         : PERF_COUNT_SW_PAGE_FAULTS,
        .sample_period = event == TASKS   ? FAULTS_FOR_EACH_WAKE
                         : event == STACK ? FAULTS_FOR_EACH_STACK
                                          : 1,
        .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
        .disabled = event == FAULT,
        .inherit = !log->settings.target->no_inherit,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .task = event == TASKS,
        .watermark = 1,
        .wakeup_watermark = event == TASKS ? 1 : UINT32_MAX,
        .write_backward = event != TASKS,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
    if (event == FAULT || event == STACK) {
        attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        attr.exclude_callchain_kernel = 1;
        attr.sample_regs_user = rs_unwind_register_mask(rs_unwind_arch_named(NULL));
        attr.sample_stack_user = (uint32_t)(log->largest_record - SAMPLE_OVERHEAD);
        attr.sample_max_stack = MAX_FRAMES;
    }
    return attr;
}

static int attach(struct rs_fault_log *log, size_t ring_size, struct rs_error *error)
{
    log->largest_record = RS_MIN(ring_size / 8, LARGEST_STACK_COPY) + SAMPLE_OVERHEAD;
    log->channel = rs_event_channel_new(RS_CHANNEL_TRIGGER, 0, error);
    int result = log->channel ? 0 : -ENOMEM;
    for (int event = 0; result == 0 && event < EVENT_COUNT; event++) {
        struct perf_event_attr attr = attr_for(log, event);
        struct rs_event_options options = {.size = sizeof options, .name = "page-faults"};
        options.leader = event == FAULT ? NULL : fault_event(log);
        result = rs_event_list_add(log->channel->list, &attr, &options, error) ? 0 : -ENOMEM;
    }
    struct rs_map_options sizes = {.size = sizeof sizes, .ring_size = TASK_RING, .overwrite_size = ring_size};
    if (result < 0 ||
        (result = rs_event_channel_attach(log->channel, log->settings.target, log->cpus, &sizes, error)) == 0 ||
        rs_event_list_failure(log->channel->list).step != RS_STEP_MAP || ring_size <= SMALLEST_RING)
        return result;
    rs_event_channel_free(log->channel);
    return attach(log, ring_size / 2, error);
}

/* Most descriptors are left to the session, to names and to snapshots. */
static int share_descriptors(struct rs_fault_log *log, struct rs_error *error)
{
    struct rs_threads *threads = rs_threads_new(error);
    int count = threads ? rs_capture_target_threads(log->settings.target, threads, error) : -ENOMEM;
    rs_threads_free(threads);
    if (count < 0)
        return count;
    size_t needed = (size_t)count * rs_cpus_count(log->cpus) * EVENT_COUNT, share = rs_descriptor_limit() / 2;
    if (needed > share)
        return rs_fail(error, EMFILE, "watching for page faults needs a limit of %zu open files", 2 * needed);
    log->spare_descriptors = RS_MIN(share - needed, share / 4);
    return 0;
}

static int start(struct rs_fault_log *log, struct rs_error *error)
{
    int result = (log->cpus = rs_cpus_online(error)) ? share_descriptors(log, error) : -ENODEV;
    if (result < 0 || (result = attach(log, RS_MAX(log->settings.ring_size, SMALLEST_RING), error)) < 0)
        return result;
    for (size_t i = 0; i < rs_event_list_ring_count(log->channel->list); i++) {
        struct rs_ring *ring = rs_event_list_ring(log->channel->list, i);
        if (rs_ring_is_overwrite(ring) && !rs_vector_push(&log->logs, (struct cpu_log){ring}))
            return rs_fail_memory(error);
    }
    set_paused(log, false);
    if ((log->stop_event = eventfd(0, EFD_CLOEXEC)) < 0)
        return rs_fail_errno(error, "cannot watch for page faults");
    if ((result = rs_thread_start(&log->thread, run, log)) < 0)
        return rs_fail(error, -result, "cannot start a thread: %s", strerror(-result));
    log->has_thread = true;
    return 0;
}

struct rs_fault_log *rs_fault_log_open(const struct rs_fault_log_settings *settings, struct rs_error *error)
{
    struct rs_fault_log *log = rs_new(sizeof *log, error);
    if (!log)
        return NULL;
    *log = (struct rs_fault_log){*settings, .stop_event = -1, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (start(log, error) == 0)
        return log;
    rs_fault_log_close(log);
    return NULL;
}

void rs_fault_log_close(struct rs_fault_log *log)
{
    if (!log)
        return;
    if (log->has_thread) {
        eventfd_write(log->stop_event, 1);
        pthread_join(log->thread, NULL);
    }
    for (size_t i = 0; i < log->acts.count; i++)
        free(log->acts.items[i].record);
    rs_vector_free(&log->acts);
    rs_vector_free(&log->threads);
    rs_vector_free(&log->breakpoints);
    rs_vector_free(&log->logs);
    rs_map_free(&log->survivors);
    rs_event_channel_free(log->channel);
    rs_cpus_unref(log->cpus);
    rs_file_close(&log->stop_event);
    free(log);
}

/* Hits go to the rings that exist, so a breakpoint locks no memory. */
static bool connect_to_rings(const struct rs_fault_log *log, const struct rs_event *breakpoint)
{
    bool connected = true;
    for (size_t i = 0; connected && i < rs_event_cell_count(breakpoint); i++) {
        struct rs_cell cell = rs_event_cell(breakpoint, i);
        struct rs_cell owner = rs_event_cell(fault_event(log), i % rs_cpus_count(log->cpus));
        connected = cell.fd < 0 || ioctl(cell.fd, PERF_EVENT_IOC_SET_OUTPUT, owner.fd) == 0;
    }
    return connected;
}

struct rs_event_list *rs_fault_log_add_breakpoint(struct rs_fault_log *log, pid_t pid,
                                                  const struct perf_event_attr *place)
{
    struct perf_event_attr attr = attr_for(log, FAULT);
    attr.type = place->type;
    attr.config = 0;
    attr.bp_type = place->bp_type;
    attr.bp_addr = place->bp_addr;
    attr.bp_len = place->bp_len;
    attr.disabled = 0;
    attr.remove_on_exec = 1;
    struct rs_threads *threads = rs_threads_new(NULL);
    struct rs_capture_target process = {RS_SCOPE_TASKS, {&pid, 1, 1}};
    int count = threads ? rs_capture_target_threads(&process, threads, NULL) : 0;
    struct rs_target where = {sizeof where, log->cpus, threads, .flags = RS_TARGET_SKIP_EXITED};
    struct rs_event_list *list = count > 0 && (size_t)count * rs_cpus_count(log->cpus) <= log->spare_descriptors
                                     ? rs_event_list_new(NULL)
                                     : NULL;
    struct rs_event *event = list ? rs_event_list_add(list, &attr, NULL, NULL) : NULL;
    bool added = event && rs_event_list_open(list, &where, NULL) == 0 && connect_to_rings(log, event);
    rs_threads_free(threads);
    pthread_mutex_lock(&log->lock);
    added = added && rs_vector_push(&log->breakpoints, list);
    pthread_mutex_unlock(&log->lock);
    if (!added) {
        rs_event_list_free(list);
        return NULL;
    }
    log->spare_descriptors -= rs_event_cell_count(event);
    return list;
}

void rs_fault_log_remove_breakpoint(struct rs_fault_log *log, struct rs_event_list *breakpoint)
{
    if (!breakpoint)
        return;
    pthread_mutex_lock(&log->lock);
    for (size_t i = 0; i < log->breakpoints.count; i++)
        if (log->breakpoints.items[i] == breakpoint)
            log->breakpoints.items[i] = log->breakpoints.items[--log->breakpoints.count];
    pthread_mutex_unlock(&log->lock);
    log->spare_descriptors += rs_event_cell_count(rs_event_list_at(breakpoint, 0));
    rs_event_list_free(breakpoint);
}

bool rs_fault_log_take(struct rs_fault_log *log, pid_t pid, struct rs_last_act *act)
{
    size_t index = 0;
    pthread_mutex_lock(&log->lock);
    follow_tasks(log);
    while (index < log->acts.count && log->acts.items[index].pid != pid)
        index++;
    bool found = index < log->acts.count;
    if (found) {
        *act = log->acts.items[index];
        remove_act(log, index);
    }
    pthread_mutex_unlock(&log->lock);
    return found;
}

struct rs_fault_log_status rs_fault_log_status(struct rs_fault_log *log)
{
    pthread_mutex_lock(&log->lock);
    struct rs_fault_log_status status = log->status;
    pthread_mutex_unlock(&log->lock);
    return status;
}
