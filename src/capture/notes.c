/* SPDX-License-Identifier: MIT */
/* The facts that let a reader say what a recording lacks. */
#include "capture/session.h"

#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "capture/cgroup.h"
#include "capture/command_reader.h"
#include "capture/procfs.h"
#include "capture/provider.h"

/* For children that the command has told to end, and has not waited for. */
#define SURVIVOR_GRACE (20 * RS_MILLISECOND)

static bool has_living_tasks(struct rs_session *session)
{
    const struct rs_capture_target *target = rs_session_target(session);
    if (target->scope == RS_SCOPE_COMMAND) {
        rs_session_flush(session, NULL);
        return !rs_session_target_ended(session);
    }
    rs_pid_vector pids = {0};
    bool any = rs_list_processes(target, false, &pids) == 0 && pids.count;
    rs_vector_free(&pids);
    return any;
}

bool rs_session_is_outlived(struct rs_session *session)
{
    const struct rs_capture_target *target = rs_session_target(session);
    siginfo_t child = {0};
    if (!target->command || (target->scope != RS_SCOPE_COMMAND && !target->owns_cgroup) ||
        (waitid(P_PID, (id_t)target->command, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && !child.si_pid) ||
        !has_living_tasks(session))
        return false;
    nanosleep(&(struct timespec){.tv_nsec = SURVIVOR_GRACE}, NULL);
    return has_living_tasks(session);
}

static int note_steal(struct rs_header *header, struct rs_cpu_time time, struct rs_error *error)
{
    int result = time.steal ? rs_header_set_note_number(header, RS_NOTE_STEAL, time.steal, error) : 0;
    if (result == 0 && time.steal)
        result = rs_header_set_note_number(header, RS_NOTE_STEAL_WHOLE, time.whole, error);
    if (result == 0 && time.steal)
        result = rs_header_set_note_number(header, RS_NOTE_STEAL_SYSTEM, time.system, error);
    return result;
}

int rs_session_annotate_window(struct rs_session *session, uint64_t start, struct rs_header *header,
                               struct rs_error *error)
{
    size_t kept = 0;
    for (size_t i = 0; i < header->notes.count; i++) {
        const char *key = header->notes.items[i].key;
        if (!rs_starts_with(key, RS_NOTE_CPU_TIME_PREFIX) && !rs_starts_with(key, RS_NOTE_STEAL))
            header->notes.items[kept++] = header->notes.items[i];
    }
    header->notes.count = kept;
    int result = rs_throttlings_write(header, rs_session_throttlings(session), start, error);
    return result < 0 ? result : note_steal(header, rs_session_cpu_time_since(session, start), error);
}

int rs_session_annotate(const struct rs_session *session, const struct rs_session_account *since,
                        const struct rs_session_account *until, struct rs_header *header, struct rs_error *error)
{
    const struct rs_plan *plan = rs_session_plan(session);
    /* Overwrite rings keep only the end of that time. */
    bool overwrites = plan->events.items[0].attr.attr.write_backward;
    bool has_times = plan->tracking.attr.use_clockid && !overwrites;
    bool has_cpu_time = rs_session_target(session)->scope != RS_SCOPE_MACHINE && !overwrites;
    struct rs_cpu_time time = rs_cpu_time_between(&since->cpu, &until->cpu);
    const struct rs_capture_target *target = rs_session_target(session);
    uint64_t stack_size = plan->events.items[0].attr.attr.sample_stack_user;
    const struct {
        const char *key;
        uint64_t value;
        bool present;
    } numbers[] = {
        {RS_NOTE_START_TIME, since->end_time ? since->end_time : until->start_time, has_times},
        {RS_NOTE_END_TIME, until->end_time, plan->tracking.attr.use_clockid},
        {RS_NOTE_USER_TIME, time.user, has_cpu_time},
        {RS_NOTE_SYSTEM_TIME, time.system, has_cpu_time},
        {RS_NOTE_LOST_RECORDS, until->lost_records - since->lost_records, until->lost_records > since->lost_records},
        {RS_NOTE_LOST_OUTSIDE_RINGS, until->unexplained_loss, until->unexplained_loss != 0},
        {RS_NOTE_KERNEL_HIDDEN, 1, rs_plan_hides_kernel(plan)},
        {RS_NOTE_OFF_CPU, 1, plan->settings.off_cpu},
        {RS_NOTE_OVERWRITE, 1, overwrites},
        {RS_NOTE_RING_SIZE, plan->ring_size, true},
        {RS_NOTE_MOST_LOCKED, plan->lockable, plan->lockable != SIZE_MAX},
        {RS_NOTE_STACK_SIZE, stack_size, stack_size != 0},
        {RS_NOTE_ORDINARY_USER, 1, geteuid() != 0},
        {RS_NOTE_MAY_OWN_CGROUP, 1, target->scope == RS_SCOPE_COMMAND && rs_cgroup_may_make()},
        {RS_NOTE_PID_NAMESPACE, 1, rs_in_pid_namespace()},
        {RS_NOTE_EXISTING_CHILDREN, target->descendants.count, target->descendants.count && !target->tree},
    };
    int result = overwrites ? 0 : note_steal(header, time, error);
    for (size_t i = 0; result == 0 && i < RS_COUNT_OF(numbers); i++)
        if (numbers[i].present)
            result = rs_header_set_note_number(header, numbers[i].key, numbers[i].value, error);

    static const char *const scopes[] = {[RS_SCOPE_COMMAND] = "command",
                                         [RS_SCOPE_TASKS] = "tasks",
                                         [RS_SCOPE_CGROUP] = "cgroup",
                                         [RS_SCOPE_MACHINE] = "machine"};
    if (result == 0)
        result = rs_header_set_note(header, RS_NOTE_SCOPE, scopes[target->scope], error);
    if (result == 0)
        result = rs_throttlings_write(header, rs_session_throttlings(session), since->end_time, error);
    char fallbacks[512];
    if (result == 0 && *rs_plan_describe_fallbacks(plan, fallbacks, sizeof fallbacks))
        result = rs_header_set_note(header, RS_NOTE_FALLBACK, fallbacks, error);
    if (result == 0 && rs_session_subject(session))
        result = rs_header_set_note(header, RS_NOTE_COMMAND, rs_session_subject(session), error);
    if (result == 0)
        result = rs_command_reader_store(rs_session_command_reader(session), since->end_time, until->end_time, header,
                                         error);
    for (size_t i = 0; result == 0 && i < plan->settings.provider_count; i++)
        if (plan->settings.providers[i]->ops->annotate)
            result = plan->settings.providers[i]->ops->annotate(plan->settings.providers[i], header, error);
    return result;
}
