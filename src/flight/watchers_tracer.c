/* SPDX-License-Identifier: MIT */
/* What the watchers need of the tracer: to hold a command while they set breakpoints, and to report fatal signals. */
#include <unistd.h>

#include "count/privileged.h"
#include "flight/watch_crash.h"
#include "flight/watchers.h"

/* Whatever goes wrong here costs a stack or the first few calls, and is no reason not to record. */
void rs_watchers_start_tracer(const struct rs_watchers *watchers, const struct rs_surroundings *around,
                              enum rs_ptrace_use use, struct rs_tracer *tracer)
{
    const struct rs_capture_target *target = around->target;
    bool launches = target->command && target->scope != RS_SCOPE_TASKS;
    struct rs_tracer_settings settings = {
        .processes = launches ? &target->command : target->processes.items,
        .process_count = launches ? 1 : target->processes.count,
        .reports_signals =
            use == RS_PTRACE_ALWAYS && watchers->crash && !rs_crash_watcher_sees_signals(watchers->crash),
        .before_exec = launches,
    };
    bool watches_calls = false;
    for (size_t i = 0; i < watchers->count; i++) {
        settings.holds_start |= launches && watchers->items[i]->awaits_code;
        watches_calls |= watchers->items[i]->awaits_code && watchers->items[i] != watchers->crash;
    }
    if (use == RS_PTRACE_NEVER || !(settings.reports_signals || settings.holds_start))
        return;
    struct rs_error error;
    if (!settings.process_count)
        rs_error_set(&error, EPERM, "it needs a command or -p");
    else if (launches && geteuid() != 0 && rs_program_changes_credentials(target->command_path))
        rs_error_set(&error, EPERM, "%s would lose its privileges under ptrace", target->command_path);
    else if (rs_tracer_start(tracer, &settings, &error) == 0)
        return;
    if (settings.reports_signals || watches_calls)
        rs_flight_warn(around, "%s: %s",
                       settings.reports_signals ? "going on without ptrace"
                                                : "calls in the command's first moments may be missed",
                       error.message);
}

static int resume_command(const struct rs_watchers *watchers, struct rs_tracer *tracer, struct rs_error *error)
{
    int result = rs_watchers_settle(watchers, error);
    bool awaited = false;
    for (size_t i = 0; i < watchers->count; i++)
        awaited |= watchers->items[i]->awaits_code;
    rs_tracer_resume(tracer, awaited);
    return result;
}

int rs_watchers_hear_tracer(struct rs_watchers *watchers, const struct rs_surroundings *around,
                            struct rs_tracer *tracer, int (*catch_up)(void *context, struct rs_error *error),
                            void *context, struct rs_error *error)
{
    int result = 0;
    for (const struct rs_tracer_report *report; result == 0 && (report = rs_tracer_next(tracer));) {
        if (report->kind == RS_TRACER_HELD)
            result = catch_up(context, error) < 0 ? -error->code : resume_command(watchers, tracer, error);
        else if (report->kind == RS_TRACER_STARTED)
            result = rs_watchers_verify(watchers, error);
        else if (report->kind == RS_TRACER_SIGNAL && rs_crash_watcher_take_report(watchers->crash, report) < 0)
            result = rs_fail_memory(error);
        else if (report->kind == RS_TRACER_LEFT)
            rs_flight_warn(around, "process %d uses LeakSanitizer, which fails under ptrace, so it is not traced",
                           report->pid);
    }
    return result;
}
