/* SPDX-License-Identifier: MIT */
/* The public calls: a recorder that owns its session. */
#include <stdio.h>
#include <unistd.h>

#include "base/sized.h"
#include "capture/cgroup.h"
#include "count/resolver.h"
#include "flight/recorder.h"

#define KNOWN_FLAGS                                                                                                    \
    (RS_FLIGHT_NO_RUNTIMES | RS_FLIGHT_OFF_CPU | RS_FLIGHT_FRAME_POINTERS | RS_FLIGHT_WHOLE_MACHINE |                  \
     RS_FLIGHT_NO_PTRACE | RS_FLIGHT_PTRACE)

struct rs_flight_owner {
    struct rs_flight_options options; /* only its callbacks last */
    struct rs_trigger triggers[RS_MAX_TRIGGERS];
    size_t trigger_count;
    struct rs_capture_target target;
    struct rs_event_parser *parser;
    struct rs_session *session;
    char subject[64];
    char directory[PATH_MAX]; /* absolute */
    pid_t process;            /* the one that has the recorder's threads */
};

static struct rs_flight_owner *owner_of(const struct rs_flight *flight)
{
    return rs_flight_context(flight);
}

static void free_owner(struct rs_flight_owner *owner)
{
    rs_session_close(owner->session);
    rs_event_parser_free(owner->parser);
    rs_capture_target_free(&owner->target);
    free(owner);
}

static void on_snapshot(void *context, const struct rs_snapshot_summary *summary)
{
    const struct rs_flight_options *options = &((const struct rs_flight_owner *)context)->options;
    if (options->on_snapshot)
        options->on_snapshot(options->context, summary->path);
}

static void warn(void *context, const char *message)
{
    const struct rs_flight_options *options = &((const struct rs_flight_owner *)context)->options;
    if (options->warn)
        options->warn(options->context, message);
}

static int choose_target(struct rs_flight_owner *owner, struct rs_error *error)
{
    const struct rs_flight_options *options = &owner->options;
    bool whole_machine = options->flags & RS_FLIGHT_WHOLE_MACHINE;
    if (!options->directory || options->pid < 0 || (options->flags & ~(uint32_t)KNOWN_FLAGS))
        return rs_fail(error, EINVAL, "rs_flight_options: %s",
                       !options->directory ? "directory is NULL"
                       : options->pid < 0  ? "pid is negative"
                                           : "unknown flags");
    if (whole_machine + !!options->cgroup + !!options->pid > 1)
        return rs_fail(error, EINVAL, "rs_flight_options: choose one of a pid, a cgroup and the whole machine");
    owner->target.scope = whole_machine ? RS_SCOPE_MACHINE : options->cgroup ? RS_SCOPE_CGROUP : RS_SCOPE_TASKS;
    snprintf(owner->subject, sizeof owner->subject, "%s", whole_machine ? "all CPUs" : "a cgroup");
    if (options->cgroup && !(owner->target.cgroup = rs_cgroup_directory(options->cgroup, error)))
        return -ENOENT;
    if (owner->target.scope != RS_SCOPE_TASKS)
        return 0;
    pid_t pid = options->pid ? options->pid : getpid();
    snprintf(owner->subject, sizeof owner->subject, "pid %d", pid);
    return rs_vector_push(&owner->target.processes, pid) ? 0 : rs_fail_memory(error);
}

static int parse_triggers(struct rs_flight_owner *owner, struct rs_error *error)
{
    bool records_itself = owner->target.processes.count && owner->target.processes.items[0] == getpid();
    for (const char *const *text = owner->options.triggers; text && *text; text++) {
        if (owner->trigger_count == RS_MAX_TRIGGERS)
            return rs_fail(error, EINVAL, "there may be at most %d triggers", RS_MAX_TRIGGERS);
        struct rs_trigger *trigger = &owner->triggers[owner->trigger_count++];
        int result = rs_trigger_parse(*text, trigger, error);
        if (result < 0)
            return result;
        if (records_itself && (trigger->kind == RS_TRIGGER_CRASH || trigger->kind == RS_TRIGGER_EXIT))
            return rs_fail(error, EINVAL,
                           "trigger '%s' needs a recorder in another process, such as ringside flight -p %d", *text,
                           getpid());
    }
    return 0;
}

static struct rs_flight *start(struct rs_flight_owner *owner, struct rs_error *error)
{
    const struct rs_flight_options *options = &owner->options;
    struct rs_session_settings session = {
        .target = &owner->target,
        .plan = {.frequency = options->frequency,
                 .call_graph = options->flags & RS_FLIGHT_FRAME_POINTERS ? RS_CALL_GRAPH_FP : RS_CALL_GRAPH_WHOLE,
                 .off_cpu = options->flags & RS_FLIGHT_OFF_CPU,
                 .no_runtimes = options->flags & RS_FLIGHT_NO_RUNTIMES},
        .subject = owner->subject,
        .warn = warn,
        .context = owner,
    };
    struct rs_flight_settings settings = {
        .directory = options->directory,
        .window = options->window,
        .after = options->after,
        .burst = options->burst,
        .max_memory = options->max_memory,
        .max_files = options->max_files,
        .max_bytes = options->max_bytes,
        .triggers = owner->triggers,
        .trigger_count = owner->trigger_count,
        .ptrace = (options->flags & (RS_FLIGHT_PTRACE | RS_FLIGHT_NO_PTRACE)) == RS_FLIGHT_PTRACE ? RS_PTRACE_ALWAYS
                                                                                                  : RS_PTRACE_NEVER,
        .parser = owner->parser,
        .on_snapshot = on_snapshot,
        .warn = warn,
        .context = owner,
    };
    struct rs_flight *flight = rs_flight_new(&settings, &session, error);
    if (!flight || !(owner->session = rs_session_open(&session, error)) ||
        rs_flight_attach(flight, owner->session, error) < 0 || rs_session_start(owner->session, error) < 0) {
        rs_flight_free(flight);
        return NULL;
    }
    char fallbacks[512];
    if (*rs_plan_describe_fallbacks(rs_session_plan(owner->session), fallbacks, sizeof fallbacks))
        warn(owner, fallbacks);
    owner->process = getpid();
    snprintf(owner->directory, sizeof owner->directory, "%s", rs_flight_directory(flight));
    if (rs_flight_run(flight, error) == 0)
        return flight;
    rs_flight_free(flight);
    return NULL;
}

struct rs_flight *rs_flight_start(const struct rs_flight_options *options, struct rs_error *error)
{
    struct rs_error ignored;
    error = error ? error : &ignored;
    struct rs_flight_owner *owner = calloc(1, sizeof *owner);
    if (!owner) {
        rs_error_set(error, ENOMEM, "out of memory");
        return NULL;
    }
    struct rs_flight *flight = NULL;
    if (rs_sized_import(&owner->options, sizeof owner->options, options, "rs_flight_options", error) < 0 ||
        choose_target(owner, error) < 0 || parse_triggers(owner, error) < 0 ||
        !(owner->parser = rs_resolver_parser_new(error)) || !(flight = start(owner, error)))
        free_owner(owner);
    return flight;
}

void rs_flight_stop(struct rs_flight *flight)
{
    /* A child has a copy of the recorder, as its threads left it at the fork, and cannot even free that. */
    if (!flight || owner_of(flight)->process != getpid())
        return;
    struct rs_flight_owner *owner = owner_of(flight);
    rs_flight_free(flight);
    free_owner(owner);
}

/* Asking through the socket, as any other process would, keeps all of the recorder's state on its own thread. */
int rs_flight_snapshot(struct rs_flight *flight, const char *reason, char *path, size_t path_size,
                       struct rs_error *error)
{
    return rs_flight_snapshot_at(owner_of(flight)->directory, reason, path, path_size, error);
}

int rs_flight_get_status(struct rs_flight *flight, struct rs_flight_status *status, struct rs_error *error)
{
    return rs_flight_get_status_at(owner_of(flight)->directory, status, error);
}
