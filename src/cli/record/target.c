/* SPDX-License-Identifier: MIT */
#include "cli/record/target.h"

#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "capture/cgroup.h"
#include "cli/message.h"
#include "cli/record/children.h"
#include "cli/record/signals.h"
#include "count/marker/source.h"
#include "count/resolver.h"
#include "count/tasks.h"

/* How long a command may take to end after Ctrl-C before it gets SIGTERM. */
#define GRACE_TIME (2 * RS_SECOND)
#define LONGEST_COMMAND_LINE (4 * RS_MIB)

static const char *find_conflict(const struct cli_target *target, bool has_command)
{
    const struct rs_plan_settings *plan = &target->session.plan;
    bool has_tasks = target->pids.count || target->tids.count;
    bool watches_cpus = target->all_cpus || target->cgroup || (target->cpus && !has_tasks);
    if (!has_command && !has_tasks && !watches_cpus)
        return "nothing to watch: give a command, or -p PID, -t TID, -G CGROUP or -a";
    if (has_tasks && watches_cpus)
        return "-p and -t do not go with -a or -G";
    if (target->own_cgroup && (!has_command || has_tasks || target->all_cpus || target->cgroup))
        return "--own-cgroup is for a command, and does not go with -p, -t, -a or -G";
    if (target->tree && !target->pids.count)
        return CLI_TREE_CONFLICT;
    if (plan->frequency && plan->period)
        return "-F and -c both set the rate; give one";
    return plan->user_only && plan->kernel_only ? "--all-user and --all-kernel leave nothing to sample" : NULL;
}

static int parse_ids(const struct cli_list *lists, bool are_processes, rs_pid_vector *ids, struct rs_error *error)
{
    for (size_t i = 0; i < lists->count; i++) {
        const char *list = lists->items[i];
        do {
            pid_t id = rs_take_task_id(&list, are_processes, error);
            if (id < 0)
                return id;
            if (!rs_vector_push(ids, id))
                return rs_fail_memory(error);
        } while (*list);
    }
    return 0;
}

static int parse_places(struct cli_target *target, struct rs_error *error)
{
    struct rs_capture_target *whom = &target->target;
    if (parse_ids(&target->pids, true, &whom->processes, error) < 0 ||
        parse_ids(&target->tids, false, &whom->threads, error) < 0 ||
        (target->cpus && !(whom->cpus = rs_cpus_parse(target->cpus, error))))
        return -EINVAL;
    if (target->cpus && !rs_cpus_count(whom->cpus))
        return rs_fail(error, EINVAL, "the list of CPUs is empty");
    whom->no_inherit = target->no_inherit;
    whom->tree = target->tree;
    whom->owns_cgroup = target->own_cgroup;
    whom->scope = whom->processes.count || whom->threads.count ? RS_SCOPE_TASKS
                  : target->cgroup || target->own_cgroup       ? RS_SCOPE_CGROUP
                  : target->all_cpus || target->cpus           ? RS_SCOPE_MACHINE
                                                               : RS_SCOPE_COMMAND;
    return 0;
}

/* perf names a cgroup for each event, so a script may give the same one several times. */
static int find_cgroup(struct cli_target *target, struct rs_error *error)
{
    char name[PATH_MAX];
    size_t length = strcspn(target->cgroup, ",");
    snprintf(name, sizeof name, "%.*s", (int)length, target->cgroup);
    for (const char *at = target->cgroup + length; *at; at += 1 + length)
        if (strcspn(at + 1, ",") != length || strncmp(at + 1, name, length) != 0)
            return rs_fail(error, EINVAL, "-G takes one cgroup, for all events; give their common parent");
    if (!length)
        return rs_fail(error, EINVAL, "the cgroup's name is empty");
    target->target.cgroup = rs_cgroup_directory(name, error);
    return target->target.cgroup ? 0 : -ENOENT;
}

static void warn(void *context, const char *message)
{
    if (!((const struct cli_target *)context)->quiet)
        cli_note("%s", message);
}

struct rs_event_parser *cli_target_parser_new(struct cli_target *target, struct rs_error *error)
{
    const struct rs_capture_target *whom = &target->target;
    const rs_pid_vector *tasks = whom->processes.count ? &whom->processes : &whom->threads;
    struct rs_marker_scope scope = {
        .command = whom->scope == RS_SCOPE_TASKS ? NULL : target->operands,
        .tasks = tasks->items,
        .task_count = tasks->count,
        .every_process = rs_capture_target_is_cpu_wide(whom) && !whom->owns_cgroup,
        .has_others = whom->tree || (whom->processes.count && whom->threads.count),
        .warn = warn,
        .context = target,
    };
    struct rs_event_parser *parser = rs_resolver_parser_new(error);
    if (!parser || rs_markers_offer(parser, &scope, error) == 0)
        return parser;
    rs_event_parser_free(parser);
    return NULL;
}

static int parse_events(struct cli_target *target, struct rs_error *error)
{
    struct rs_event_parser *parser = target->session.plan.parser = cli_target_parser_new(target, error);
    int result = parser ? 0 : -ENOMEM;
    for (size_t i = 0; result >= 0 && i < target->events.count; i++)
        result = (target->events.items[i].is_filter ? rs_event_parser_filter : rs_event_parser_parse)(
            parser, target->events.items[i].text, error);
    return result;
}

static void describe_subject(struct cli_target *target, char **operands)
{
    struct rs_buffer *text = &target->subject;
    const struct rs_capture_target *whom = &target->target;
    for (size_t i = 0; i < whom->processes.count; i++)
        rs_buffer_printf(text, "%s%d", i ? "," : "pid ", whom->processes.items[i]);
    for (size_t i = 0; i < whom->threads.count; i++)
        rs_buffer_printf(text, "%s%d", i ? "," : text->size ? ", tid " : "tid ", whom->threads.items[i]);
    if (target->cgroup)
        rs_buffer_printf(text, "cgroup %s", target->cgroup);
    else if (whom->scope == RS_SCOPE_MACHINE)
        rs_buffer_printf(text, "%s%s", target->cpus ? "CPU " : "all CPUs", target->cpus ? target->cpus : "");
    for (char **word = operands; *word && (whom->scope == RS_SCOPE_COMMAND || target->own_cgroup); word++)
        if (word == operands || !target->no_command_lines)
            rs_buffer_printf(text, "%s%s", word == operands ? "" : " ", *word);
    target->session.subject = rs_buffer_string(text);
}

/* Parsing the flags has shuffled the pointers of argv, but not its text. */
static void recall_command_line(struct cli_target *target)
{
    struct rs_buffer *text = &target->command_text;
    bool whole = rs_file_load("/proc/self/cmdline", LONGEST_COMMAND_LINE, text, NULL) == 0 && *rs_buffer_string(text);
    for (size_t at = 0; whole && at < text->size; at += strlen(text->data + at) + 1)
        whole = rs_vector_push(&target->command_line, text->data + at);
    if (whole && rs_vector_push(&target->command_line, NULL))
        target->session.command_line = target->command_line.items;
}

static int launch(struct cli_target *target, char **operands, struct rs_error *error)
{
    struct rs_launch_options options = {.stdout_to_stderr = target->stdout_is_data};
    if (target->heap.interval && target->target.scope != RS_SCOPE_TASKS)
        options.environment = target->heap.environment.items;
    if (!(target->launch = rs_launch_new(operands, &options, error)))
        return -ENOEXEC;
    target->target.command = rs_launch_pid(target->launch);
    target->target.command_path = rs_launch_path(target->launch);
    return 0;
}

int cli_target_prepare(struct cli_target *target, const struct cli_command *command, char **operands)
{
    struct rs_error error;
    const char *conflict = find_conflict(target, operands[0] != NULL);
    if (conflict)
        return cli_wrong_usage(command, "%s", conflict);
    if (parse_places(target, &error) < 0)
        return cli_wrong_usage(command, "%s", error.message);
    target->operands = operands;
    int parsed = parse_events(target, &error);
    if (parsed == -EINVAL || parsed == -ENOENT)
        return cli_wrong_usage(command, "%s", error.message);

    /* The command is forked first, so that it inherits the signals and limits that we did. */
    if (parsed < 0 || (target->cgroup && find_cgroup(target, &error) < 0) ||
        (target->heap.interval && cli_sampler_prepare(&target->heap, &error) < 0) ||
        (operands[0] && launch(target, operands, &error) < 0) || (target->signals = cli_signals_catch(&error)) < 0 ||
        (target->own_cgroup && !(target->target.cgroup = rs_cgroup_make(target->target.command, &error))))
        return cli_fail(&error);

    if (target->syscalls)
        rs_syscalls_provide(&target->syscall_provider, &target->session.plan);
    describe_subject(target, operands);
    if (!target->no_command_lines)
        recall_command_line(target);
    target->session.keeps_command_lines = !target->no_command_lines;
    target->session.target = &target->target;
    target->session.may_raise_limits = true;
    target->session.warn = warn;
    target->session.context = target;
    return CLI_SUCCESS;
}

struct rs_session *cli_target_open(struct cli_target *target, struct rs_error *error)
{
    if (rs_capture_target_check(&target->target, error) < 0 ||
        cli_children_find(&target->target, target->quiet, error) < 0)
        return NULL;
    if (target->heap.interval &&
        !(target->heap_capture = rs_heap_capture_new(&target->session, target->heap.path, error)))
        return NULL;
    if (target->heap.has_interval && target->target.scope == RS_SCOPE_TASKS)
        warn(target, "--heap: a running process keeps the interval that it was started with");
    struct rs_session *session = rs_session_open(&target->session, error);
    char fallbacks[512];
    if (session && *rs_plan_describe_fallbacks(rs_session_plan(session), fallbacks, sizeof fallbacks))
        warn(target, fallbacks);
    return session;
}

int cli_target_start(struct cli_target *target, struct rs_session *session, struct rs_error *error)
{
    int result = rs_session_start(session, error);
    if (result == 0 && target->launch)
        result = rs_launch_release(target->launch, error);
    target->released = result == 0 && target->launch;

    return result;
}

int cli_target_fail(struct cli_target *target, const struct rs_error *error)
{
    while (cli_target_take_signal(target)) {
    }
    return target->interrupted && error->code == ESRCH ? 128 + target->interruption : cli_fail(error);
}

int cli_target_take_signal(struct cli_target *target)
{
    struct cli_signal signal;
    if (!cli_signals_take(target->signals, &signal))
        return 0;
    if (cli_signal_asks_to_end(signal.number) && !target->interrupted) {
        target->interrupted = rs_now();
        target->interruption = signal.number;
        if (target->released && !signal.from_terminal)
            rs_launch_signal(target->launch, signal.number);
    }
    return signal.number;
}

bool cli_target_ended(const struct cli_target *target, const struct rs_session *session)
{
    /* A command's own end counts, whatever it leaves running, and even if it became one that we may not watch. */
    return (target->launch && rs_launch_ended(target->launch)) ||
           (target->target.scope == RS_SCOPE_TASKS && rs_session_target_ended(session));
}

bool cli_target_tell_if_outlived(struct cli_target *target, struct rs_session *session)
{
    if (!target->outlived && !target->interrupted && rs_session_is_outlived(session)) {
        target->outlived = true;
        if (!target->quiet)
            cli_children_tell_of_survivors();
    }
    return target->outlived;
}

void cli_target_end_command(struct cli_target *target)
{
    if (target->released && !target->terminated && !rs_launch_ended(target->launch)) {
        rs_launch_signal(target->launch, SIGTERM);
        target->terminated = true;
    }
}

int cli_target_wait(struct cli_target *target)
{
    if (!target->released)
        return CLI_SUCCESS;
    while (!rs_launch_ended(target->launch)) {
        poll(&(struct pollfd){.fd = target->signals, .events = POLLIN}, 1, 100);
        while (cli_target_take_signal(target)) {
        }
        /* A background job inherits an ignored SIGINT. */
        if (target->interrupted && rs_now() - target->interrupted > GRACE_TIME)
            cli_target_end_command(target);
    }
    struct rs_launch_result result;
    struct rs_error error;
    if (rs_launch_wait(target->launch, &result, &error) < 0)
        return cli_fail(&error);
    return target->terminated && !target->interrupted && result.signal == SIGTERM ? CLI_SUCCESS : result.status;
}

void cli_target_free(struct cli_target *target)
{
    rs_launch_free(target->launch);
    if (target->own_cgroup && target->target.cgroup)
        rs_cgroup_remove(target->target.cgroup);
    rs_capture_target_free(&target->target);
    rs_event_parser_free(target->session.plan.parser);
    rs_heap_capture_free(target->heap_capture);
    cli_sampler_free(&target->heap);
    rs_buffer_free(&target->subject);
    rs_buffer_free(&target->command_text);
    rs_vector_free(&target->command_line);
}
