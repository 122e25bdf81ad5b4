/* SPDX-License-Identifier: MIT */
/* The flags of cli/record/target.h. */
#include "cli/record/target.h"

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parse.h"
#include "cli/record/children.h"

static int add_event_word(struct cli_event_words *words, const char *text, bool is_filter, struct rs_error *error)
{
    if (words->count == CLI_MAX_REPEATS)
        return rs_fail(error, E2BIG, "given more than %d times", CLI_MAX_REPEATS);
    if (is_filter && !words->count)
        return rs_fail(error, EINVAL, "it must follow the -e that it applies to");
    words->items[words->count].text = text;
    words->items[words->count++].is_filter = is_filter;
    return 0;
}

static int store_event(void *field, const char *text, struct rs_error *error)
{
    return add_event_word(field, text, false, error);
}

static int store_filter(void *field, const char *text, struct rs_error *error)
{
    return add_event_word(field, text, true, error);
}

static int store_positive(void *field, const char *text, struct rs_error *error)
{
    uint64_t *value = field;
    if (rs_parse_number(text, value, error) < 0)
        return -EINVAL;
    return *value && *value <= INT64_MAX ? 0 : rs_fail(error, ERANGE, "'%s' is out of range; the least is 1", text);
}

static int store_frequency(void *field, const char *text, struct rs_error *error)
{
    int64_t limit;
    if (strcmp(text, "max") != 0)
        return store_positive(field, text, error);
    if (rs_file_read_number(&limit, "/proc/sys/kernel/perf_event_max_sample_rate") < 0)
        return rs_fail(error, ENOENT, "cannot read kernel.perf_event_max_sample_rate");
    *(uint64_t *)field = (uint64_t)limit;
    return 0;
}

static int store_stack_size(void *field, const char *text, struct rs_error *error)
{
    uint64_t *size = field;
    if (rs_parse_size(text, size, error) < 0)
        return -EINVAL;
    if (!*size || *size > 64 * RS_KIB)
        return rs_fail(error, ERANGE, "'%s' is out of range; the kernel copies from 8 bytes to 64K of stack", text);
    return 0;
}

static int store_call_graph(void *field, const char *text, struct rs_error *error)
{
    static const char *const names[] = {
        [RS_CALL_GRAPH_WHOLE] = "whole", [RS_CALL_GRAPH_NONE] = "none", [RS_CALL_GRAPH_FP] = "fp",
        [RS_CALL_GRAPH_DWARF] = "dwarf", [RS_CALL_GRAPH_LBR] = "lbr",
    };
    struct rs_plan_settings *plan = field;
    text += strspn(text, " ");
    size_t length = strcspn(text, ", ");
    const char *size = strchr(text, ',');
    for (enum rs_call_graph mode = RS_CALL_GRAPH_WHOLE; mode < RS_COUNT_OF(names); mode++) {
        if (strlen(names[mode]) != length || memcmp(names[mode], text, length) != 0)
            continue;
        plan->call_graph = mode;
        if (size && mode == RS_CALL_GRAPH_FP)
            return store_positive(&plan->max_frames, size + 1, error);
        if (size && mode != RS_CALL_GRAPH_WHOLE && mode != RS_CALL_GRAPH_DWARF)
            return rs_fail(error, EINVAL, "%s takes no size", names[mode]);
        return size ? store_stack_size(&plan->stack_size, size + 1, error) : 0;
    }
    return rs_fail(error, EINVAL, "'%s' is none of whole, fp, dwarf[,SIZE], lbr and none", text);
}

/* As in perf, -g leaves a --call-graph alone. */
static int store_stacks(void *field, const char *text, struct rs_error *error RS_UNUSED)
{
    enum rs_call_graph *mode = field;
    if (text[0] == '1' && *mode == RS_CALL_GRAPH_NONE)
        *mode = RS_CALL_GRAPH_WHOLE;
    return 0;
}

/* A bare number counts pages. */
static int parse_ring_size(const char *text, uint64_t *bytes, struct rs_error *error)
{
    uint64_t pages;
    if (rs_parse_number(text, &pages, NULL) == 0)
        *bytes = RS_MIN(pages, UINT32_MAX) * (uint64_t)sysconf(_SC_PAGESIZE);
    else if (rs_parse_size(text, bytes, error) < 0)
        return -EINVAL;
    if (!*bytes || *bytes > 2048 * (uint64_t)RS_MIB)
        return rs_fail(error, ERANGE, "'%s' is out of range; a ring holds from one page to 2G", text);
    return 0;
}

static int store_ring_sizes(void *field, const char *text, struct rs_error *error)
{
    struct rs_plan_settings *plan = field;
    char first[64];
    const char *comma = strchrnul(text, ',');
    snprintf(first, sizeof first, "%.*s", (int)(comma - text), text);
    if ((*first || !*comma) && parse_ring_size(first, &plan->ring_size, error) < 0)
        return -EINVAL;
    return *comma ? parse_ring_size(comma + 1, &plan->aux_size, error) : 0;
}

static int store_timed_function(void *field, const char *text, struct rs_error *error)
{
    struct cli_timed_functions *calls = field;
    struct rs_trigger trigger;
    if (rs_trigger_parse_calls(text, &trigger, error) < 0)
        return -EINVAL;
    for (size_t i = 0; i < calls->count; i++)
        if (strcmp(calls->items[i].text, trigger.text) == 0)
            return 0;
    if (calls->count == CLI_MAX_TIMED_FUNCTIONS)
        return rs_fail(error, E2BIG, "given more than %d times", CLI_MAX_TIMED_FUNCTIONS);
    calls->items[calls->count++] = trigger;
    return 0;
}

#define PLAN(member) session.plan.member
#define OPTION(letter, name, argument, member, store, help)                                                            \
    CLI_OPTION(letter, name, argument, struct cli_target, member, store, help)
#define SWITCH(letter, name, member, help) CLI_SWITCH(letter, name, struct cli_target, member, help)

const struct cli_option cli_target_options[] = {
    OPTION('p', "pid", "PID,...", pids, cli_store_list, "watch running processes, and their new threads and children"),
    SWITCH(0, "tree", tree, CLI_TREE_HELP),
    OPTION('t', "tid", "TID,...", tids, cli_store_list, "watch running threads"),
    SWITCH('a', "all-cpus", all_cpus, "watch the whole machine"),
    OPTION('C', "cpu", "LIST", cpus, cli_store_string, "watch all that runs on these CPUs; with -p or -t, only there"),
    OPTION('G', "cgroup", "NAME", cgroup, cli_store_string, "watch a cgroup and those below it"),
    SWITCH(0, "own-cgroup", own_cgroup, "run the command in a new cgroup, which samples short-lived children rightly"),
    SWITCH('i', "no-inherit", no_inherit, "do not follow new threads and children"),
    OPTION('e', "event", "EVENT,...", events, store_event, "sample these events (default: cycles, or else cpu-clock)"),
    OPTION(0, "filter", "FILTER", events, store_filter, "filter the tracepoints of the last -e"),
    OPTION('F', "freq", "HZ", PLAN(frequency), store_frequency, "samples a second on each busy CPU, or max"),
    OPTION('c', "count", "N", PLAN(period), store_positive, "take a sample every N events"),
    SWITCH(0, "strict-freq", PLAN(strict_frequency), "fail when the kernel's limit is below -F"),
    OPTION('g', NULL, NULL, PLAN(call_graph), store_stacks, "record whole stacks, as is the default"),
    OPTION(0, "call-graph", "MODE", session.plan, store_call_graph, "whole, fp[,FRAMES], dwarf[,SIZE], lbr or none"),
    OPTION(0, "stack-size", "SIZE", PLAN(stack_size), store_stack_size,
           "bytes of stack to unwind (default: up to 62K, as the ring allows)"),
    SWITCH(0, "no-runtimes", PLAN(no_runtimes), "leave out the functions of Python, Java and JavaScript"),
    OPTION('m', "mmap-pages", "SIZE[,AUX]", session.plan, store_ring_sizes, "each CPU's ring, in pages or as 4M"),
    SWITCH(0, "all-user", PLAN(user_only), "sample user code only"),
    SWITCH(0, "all-kernel", PLAN(kernel_only), "sample kernel code only"),
    SWITCH(0, "off-cpu", PLAN(off_cpu), "also record each wait: its length, stack and waker"),
    SWITCH(0, "no-command-lines", no_command_lines, "leave out every program's arguments, which can hold secrets"),
    SWITCH('q', "quiet", quiet, "print nothing but errors"),
    CLI_END,
};

const struct cli_option cli_latency_options[] = {
    SWITCH(0, "syscalls", syscalls, "also time every system call, for 'latency --by syscall'"),
    OPTION(0, "calls", "FUNCTION", calls, store_timed_function, "also time its calls, for 'latency --by call'"),
    OPTION(0, "heap", "[BYTES]", heap, cli_store_heap, "also sample allocations, this far apart (default: 512K)"),
    CLI_END,
};
