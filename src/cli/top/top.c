/* SPDX-License-Identifier: MIT */
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "cli/command.h"
#include "cli/message.h"
#include "cli/read/input.h"
#include "cli/read/terminal.h"
#include "cli/record/target.h"
#include "cli/top/command_output.h"
#include "cli/top/live.h"
#include "cli/tui/screen.h"

#define FIRST_DELAY (250 * RS_MILLISECOND)
#define SHORTEST_DELAY (50 * RS_MILLISECOND)
#define MOST_SLICES 3600
#define WARNINGS_SIZE (16 * RS_KIB)

struct settings {
    struct cli_target target;
    uint64_t delay, window;
    unsigned rows, count;
    const char *kallsyms, *vmlinux;
    struct rs_filter_options filter;
    bool stdio, idle, children, inline_frames, interpreter_frames, debuginfod;
};

struct top {
    struct settings *settings;
    struct rs_session *session;
    struct cli_live live;
    struct cli_view view;
    struct rs_profile *shown;
    struct cli_command_output output;
    uint64_t next_refresh;
    unsigned refreshes;
    bool is_behind; /* there is a slice that the view lacks */
    pthread_mutex_t lock;
    struct rs_buffer warnings, shown_warnings; /* the first is under the lock */
};

#define FLAG(letter, name, argument, member, store, help)                                                              \
    CLI_OPTION(letter, name, argument, struct settings, member, store, help)

static const struct cli_option options[] = {
    FLAG('d', "delay", "TIME", delay, cli_store_duration, "refresh this often (default: 1s)"),
    FLAG(0, "window", "TIME", window, cli_store_duration, "show this much of the past (default: 10s)"),
    CLI_SWITCH(0, "children", struct settings, children, "order by total, which counts callees"),
    CLI_SWITCH(0, "idle", struct settings, idle, "with --off-cpu, also show threads that only wait for work"),
    CLI_SWITCH(0, "interpreter-frames", struct settings, interpreter_frames,
               "also show the frames of Python, the JVM or V8 itself"),
    CLI_SWITCH(0, "inline", struct settings, inline_frames, "show inlined functions as frames (default)"),
    CLI_SWITCH(0, "stdio", struct settings, stdio, "print a table at each refresh, as when stdout is no terminal"),
    FLAG('E', "entries", "N", rows, cli_store_unsigned, "with --stdio, print N rows (default: 20)"),
    FLAG(0, "refreshes", "N", count, cli_store_unsigned, "end after N refreshes"),
    CLI_GROUP(struct settings, filter, cli_stack_filter_options),
    FLAG(0, "kallsyms", "FILE", kallsyms, cli_store_string, "take kernel names from this copy of /proc/kallsyms"),
    FLAG('k', "vmlinux", "FILE", vmlinux, cli_store_string, "take kernel names from this kernel image"),
    CLI_SWITCH(0, "debuginfod", struct settings, debuginfod, "fetch missing debug files from $DEBUGINFOD_URLS"),
    CLI_GROUP(struct settings, target, cli_target_options),
    CLI_END,
};

static void warn(void *context, const char *message)
{
    struct top *top = context;
    pthread_mutex_lock(&top->lock);
    if (top->settings->stdio && !top->settings->target.quiet)
        cli_note("%s", message);
    else if (top->warnings.size < WARNINGS_SIZE)
        rs_buffer_printf(&top->warnings, "%s\n", message);
    pthread_mutex_unlock(&top->lock);
}

static int show_window(struct top *top, struct rs_error *error)
{
    struct rs_profile *sum = cli_live_sum(&top->live, &top->view.span, error);
    if (!sum)
        return -ENOMEM;
    pthread_mutex_lock(&top->lock);
    top->shown_warnings.size = 0;
    rs_buffer_text(&top->shown_warnings, rs_buffer_string(&top->warnings));
    pthread_mutex_unlock(&top->lock);
    top->view.warnings = rs_buffer_string(&top->shown_warnings);
    int result = cli_view_show(&top->view, sum, error);
    rs_profile_free(top->shown);
    top->shown = sum;
    top->is_behind = false;
    return result;
}

static int print_table(struct top *top, struct rs_error *error)
{
    struct rs_buffer text = {0};
    cli_view_render_plain(&top->view, top->settings->rows, &text);
    int result = text.failed ? -ENOMEM : rs_file_write_all(STDOUT_FILENO, text.data, text.size);
    rs_buffer_free(&text);
    return result < 0 ? rs_fail(error, -result, "cannot write the table: %s", strerror(-result)) : 0;
}

static int refresh(struct top *top, bool is_last, struct rs_error *error)
{
    int result = (is_last ? rs_session_stop : rs_session_flush)(top->session, error);
    /* A view that cannot keep up must still refresh. */
    for (int more = 1, turns = 0; result >= 0 && more > 0 && (is_last || turns < 40); turns++)
        result = more = cli_live_read(&top->live, error);
    if (result >= 0)
        result = cli_live_cut(&top->live, top->shown, error);
    top->next_refresh = RS_MAX(top->live.last_cut + top->settings->delay, rs_now() + SHORTEST_DELAY);
    top->refreshes++;
    top->is_behind = true;
    top->view.has_ended = is_last;
    top->view.is_paused &= !is_last;
    return result;
}

/* An empty window at once, and the first samples soon after. */
static int start_afresh(struct top *top, struct rs_error *error)
{
    int result = cli_live_cut(&top->live, top->shown, error);
    if (result == 0 && top->shown) {
        cli_live_forget(&top->live);
        result = cli_live_cut(&top->live, top->shown, error);
    }
    top->next_refresh = rs_now() + RS_MIN(FIRST_DELAY, top->settings->delay);
    top->is_behind = true;
    top->view.is_paused = false;
    return result;
}

/* 1 to go on, 0 to end, or a negative errno. */
static int present(struct top *top, struct rs_error *error)
{
    bool changes = top->is_behind && !top->view.is_paused;
    int result = changes ? show_window(top, error) : 0;
    if (result == 0 && top->settings->stdio)
        result = changes ? print_table(top, error) : 0;
    else if (result == 0)
        result = cli_screen_serve(&top->view, changes, error);
    if (result == CLI_WISH_RESET)
        result = start_afresh(top, error);
    bool is_done = result == CLI_WISH_QUIT || (top->settings->stdio && top->view.has_ended) ||
                   (top->settings->count && top->refreshes >= top->settings->count);
    return result < 0 ? result : !is_done;
}

static void wait_for_work(struct top *top)
{
    struct pollfd waits[] = {
        {.fd = top->view.has_ended ? -1 : rs_session_descriptor(top->session), .events = POLLIN},
        {.fd = top->settings->target.signals, .events = POLLIN},
        {.fd = cli_screen_descriptor(), .events = POLLIN},
        {.fd = top->output.descriptor, .events = POLLIN},
    };
    /* JIT maps want a look ten times a second. */
    uint64_t left = top->view.has_ended ? RS_SECOND : top->next_refresh - RS_MIN(top->next_refresh, rs_now());
    poll(waits, RS_COUNT_OF(waits), (int)RS_MIN(left / RS_MILLISECOND + 1, 100));
}

static int watch(struct top *top, struct rs_error *error)
{
    struct cli_target *target = &top->settings->target;
    top->live.last_cut = rs_now();
    top->next_refresh = top->live.last_cut + top->settings->delay;
    int result = top->settings->stdio ? 0 : start_afresh(top, error);
    for (int more = 0; result >= 0 && (result = present(top, error)) > 0;) {
        if (!more)
            wait_for_work(top);
        cli_command_output_read(&top->output);
        while (cli_target_take_signal(target))
            continue;
        if (target->interrupted && !top->settings->stdio)
            return 0;
        result = more = top->view.has_ended ? 0 : cli_live_read(&top->live, error);
        bool ends = target->interrupted || cli_target_ended(target, top->session);
        if (result >= 0 && !top->view.has_ended && (ends || rs_now() >= top->next_refresh))
            result = refresh(top, ends, error);
    }
    return result;
}

static int open_and_watch(struct top *top, struct rs_error *error)
{
    struct settings *settings = top->settings;
    struct cli_target *target = &settings->target;
    struct rs_objects_options naming = {.kallsyms = settings->kallsyms,
                                        .vmlinux = settings->vmlinux,
                                        .debuginfod = settings->debuginfod,
                                        .warn = warn,
                                        .warn_context = top};
    struct rs_analysis_options analysis = {
        .stacks = true,
        .inline_frames = settings->inline_frames,
        .interpreter_frames = settings->interpreter_frames,
        .group_unnamed = true,
        .wall = target->session.plan.off_cpu,
        .filter = settings->filter,
    };
    rs_idle_prepare(&analysis);
    target->session.warn = warn;
    target->session.context = top;
    if (!(top->session = cli_target_open(target, error)))
        return rs_negative(-error->code);
    int result = cli_live_open(&top->live, top->session, naming, &analysis, settings->window, error);
    if (result == 0 && !settings->stdio)
        result = cli_screen_open(error);
    if (result == 0)
        result = cli_target_start(target, top->session, error);
    top->view.title = target->session.subject;
    return result < 0 ? result : watch(top, error);
}

/* The command may have something to say as it ends. */
static void end_command(struct top *top)
{
    struct cli_target *target = &top->settings->target;
    /* A signal ends the view at once, perhaps before it has been taken. */
    while (target->released && cli_target_take_signal(target))
        continue;
    if (!target->interrupted)
        cli_target_end_command(target);
    for (uint64_t deadline = rs_now() + 2 * RS_SECOND;
         target->released && top->output.descriptor >= 0 && !rs_launch_ended(target->launch) && rs_now() < deadline;) {
        poll(&(struct pollfd){.fd = top->output.descriptor, .events = POLLIN}, 1, 20);
        cli_command_output_read(&top->output);
    }
    cli_command_output_replay(&top->output);
}

static int run(const struct cli_command *command, char **argv)
{
    struct settings settings = {.delay = RS_SECOND, .window = 10 * RS_SECOND, .rows = 20, .inline_frames = true};
    struct cli_target *target = &settings.target;
    int operands = cli_parse(command, argv, &settings);
    if (settings.delay < SHORTEST_DELAY || settings.delay > 3600 * RS_SECOND)
        return cli_wrong_usage(command, "--delay must be from 50ms to 1h");
    if (settings.window / settings.delay > MOST_SLICES)
        return cli_wrong_usage(command, "--window may hold %d refreshes at most; raise --delay", MOST_SLICES);
    cli_filter_check(command, &settings.filter);
    settings.stdio |= !cli_is_capable_terminal(STDOUT_FILENO);
    target->all_cpus |= !operands && !target->pids.count && !target->tids.count && !target->cgroup;

    struct top top = {
        .settings = &settings,
        .view = {.style = cli_stdout_style(CLI_COLOR_AUTO),
                 .event = RS_NONE,
                 .by_total = settings.children,
                 .shows_idle = settings.idle,
                 .is_live = true},
        .output.descriptor = -1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    if (!settings.stdio)
        cli_command_output_divert(&top.output);
    int status = cli_target_prepare(target, command, argv);
    target->session.keeps_command_lines = false;
    if (!settings.stdio)
        cli_command_output_restore(&top.output);
    struct rs_error error;
    int result = status == CLI_SUCCESS ? open_and_watch(&top, &error) : 0;
    cli_screen_close();
    if (result < 0)
        status = cli_target_fail(target, &error);
    else if (top.session)
        cli_target_tell_if_outlived(target, top.session);

    cli_view_free(&top.view);
    rs_profile_free(top.shown);
    cli_live_close(&top.live);
    rs_session_close(top.session);
    rs_buffer_free(&top.warnings);
    rs_buffer_free(&top.shown_warnings);
    end_command(&top);
    int command_status = cli_target_wait(target);
    cli_target_free(target);
    return status != CLI_SUCCESS ? status : command_status;
}

const struct cli_command cli_top_command = {
    .name = "top",
    .summary = "watch where the time goes, live",
    .usage = "[FLAGS] [-p PID | -t TID | -G CGROUP | -a | [--] COMMAND [ARGUMENTS]]",
    .description = "Shows the hottest functions of the last ten seconds, with their callers and callees. With no\n"
                   "target it watches the whole machine. Press ? for the keys, and q to quit, which also ends a\n"
                   "command that top started. That command's output is shown at the end.",
    .examples = "# The whole machine\n"
                "ringside top\n"
                "# One service, with its waits\n"
                "ringside top --off-cpu -p \"$(pidof nginx)\"\n"
                "# One table of five seconds, for a script\n"
                "ringside top --stdio -d 5 --refreshes 1 -p 1234",
    .options = options,
    .perf_only_flags = "-K --hide_kernel_symbols -U --hide_user_symbols -z --zero -s --sort --fields -n "
                       "--show-nr-samples -f --count-filter -r --realtime -u --uid -b --branch-any -j --branch-filter "
                       "--comms --dsos --symbols --sym-annotate --hierarchy --percent-limit --overwrite --max-stack "
                       "-D --dump-symtab -M --disassembler-style -v --verbose -w --column-widths --addr2line "
                       "--all-cgroups --asm-raw --branch-history --demangle-kernel --force --group-sort-idx "
                       "--ignore-callees --ignore-vmlinux --namespaces --no-bpf-event --num-thread-synthesize "
                       "--objdump --percentage --prefix --prefix-strip --proc-map-timeout --raw-trace --source --tui "
                       "--show-on-off-events --show-total-period --stitch-lbr --switch-off --switch-on --group",
    .launches_program = true,
    .run = run,
};
