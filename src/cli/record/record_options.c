/* SPDX-License-Identifier: MIT */
/* The flags of `ringside record` that the other recording commands lack. */
#include "cli/record/record.h"

#include <limits.h>
#include <strings.h>

#include "base/clock.h"
#include "base/parse.h"

#define DEFAULT_COMPRESSION_LEVEL 3

struct named_value {
    const char *name;
    uint64_t value;
};

static const struct named_value *find_named(const struct named_value *table, const char *text, size_t length)
{
    for (; table->name; table++)
        if (strlen(table->name) == length && strncasecmp(table->name, text, length) == 0)
            return table;
    return NULL;
}

static int store_compression(void *field, const char *text, struct rs_error *error)
{
    uint64_t level = DEFAULT_COMPRESSION_LEVEL;
    if (text && (rs_parse_number(text + (text[0] == '='), &level, NULL) < 0 || level > 22))
        return rs_fail(error, EINVAL, "'%s' is not a level from 0 to 22", text);
    *(int *)field = (int)level;
    return 0;
}

static int store_clock(void *field, const char *text, struct rs_error *error)
{
    static const struct named_value clocks[] = {
        {"monotonic", CLOCK_MONOTONIC},
        {"mono", CLOCK_MONOTONIC},
        {"monotonic_raw", CLOCK_MONOTONIC_RAW},
        {"raw", CLOCK_MONOTONIC_RAW},
        {"realtime", CLOCK_REALTIME},
        {"real", CLOCK_REALTIME},
        {"boottime", CLOCK_BOOTTIME},
        {"boot", CLOCK_BOOTTIME},
        {"tai", CLOCK_TAI},
        {NULL},
    };
    struct rs_plan_settings *plan = field;
    const char *name = text + (strncasecmp(text, "CLOCK_", strlen("CLOCK_")) == 0 ? strlen("CLOCK_") : 0);
    const struct named_value *clock = find_named(clocks, name, strlen(name));
    uint64_t number;
    if (!clock && rs_parse_number(text, &number, NULL) == 0)
        for (const struct named_value *known = clocks; known->name; known++)
            clock = known->value == number ? known : clock;
    if (!clock)
        return rs_fail(error, EINVAL, "'%s' is none of monotonic, monotonic_raw, realtime, boottime and tai", text);
    plan->has_clock = true;
    plan->clock = (int)clock->value;
    return 0;
}

static int store_branch_filter(void *field, const char *text, struct rs_error *error)
{
    static const struct named_value filters[] = {
        {"any", PERF_SAMPLE_BRANCH_ANY},
        {"any_call", PERF_SAMPLE_BRANCH_ANY_CALL},
        {"any_ret", PERF_SAMPLE_BRANCH_ANY_RETURN},
        {"ind_call", PERF_SAMPLE_BRANCH_IND_CALL},
        {"ind_jmp", PERF_SAMPLE_BRANCH_IND_JUMP},
        {"call", PERF_SAMPLE_BRANCH_CALL},
        {"cond", PERF_SAMPLE_BRANCH_COND},
        {"u", PERF_SAMPLE_BRANCH_USER},
        {"k", PERF_SAMPLE_BRANCH_KERNEL},
        {"hv", PERF_SAMPLE_BRANCH_HV},
        {"in_tx", PERF_SAMPLE_BRANCH_IN_TX},
        {"no_tx", PERF_SAMPLE_BRANCH_NO_TX},
        {"abort_tx", PERF_SAMPLE_BRANCH_ABORT_TX},
        {"no_flags", PERF_SAMPLE_BRANCH_NO_FLAGS},
        {"no_cycles", PERF_SAMPLE_BRANCH_NO_CYCLES},
        {"save_type", PERF_SAMPLE_BRANCH_TYPE_SAVE},
        {NULL},
    };
    uint64_t *bits = field;
    for (const char *at = text; *(at += strspn(at, ", "));) {
        size_t length = strcspn(at, ", ");
        const struct named_value *filter = find_named(filters, at, length);
        if (!filter)
            return rs_fail(error, EINVAL, "'%.*s' is not a kind of branch, such as any, any_call or cond", (int)length,
                           at);
        *bits |= filter->value;
        at += length;
    }
    if (!(*bits & ~(uint64_t)PERF_SAMPLE_BRANCH_PLM_ALL))
        *bits |= PERF_SAMPLE_BRANCH_ANY;
    return 0;
}

static int store_any_branch(void *field, const char *text, struct rs_error *error)
{
    return text[0] == '1' ? store_branch_filter(field, "any", error) : 0;
}

#define DEFINE_FIELD_STORE(name, bits)                                                                                 \
    static int store_##name(void *field, const char *text, struct rs_error *error RS_UNUSED)                           \
    {                                                                                                                  \
        uint64_t *type = field;                                                                                        \
        *type = text[0] == '1' ? *type | (bits) : *type & ~(uint64_t)(bits);                                           \
        return 0;                                                                                                      \
    }
DEFINE_FIELD_STORE(data, PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC)
DEFINE_FIELD_STORE(physical, PERF_SAMPLE_PHYS_ADDR)
DEFINE_FIELD_STORE(source, PERF_SAMPLE_DATA_SRC)
DEFINE_FIELD_STORE(data_page_size, PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_ADDR)
DEFINE_FIELD_STORE(code_page_size, PERF_SAMPLE_CODE_PAGE_SIZE)
DEFINE_FIELD_STORE(weight, PERF_SAMPLE_WEIGHT_STRUCT)
DEFINE_FIELD_STORE(cpu, PERF_SAMPLE_CPU)
DEFINE_FIELD_STORE(cgroups, PERF_SAMPLE_CGROUP)
DEFINE_FIELD_STORE(raw, PERF_SAMPLE_RAW | PERF_SAMPLE_CPU)

/* A bare number is milliseconds, as in perf. */
static int store_delay(void *field, const char *text, struct rs_error *error)
{
    uint64_t *delay = field, milliseconds;
    if (strcmp(text, "-1") == 0)
        *delay = CLI_UNTIL_ENABLED;
    else if (rs_parse_number(text, &milliseconds, NULL) == 0)
        *delay = RS_MIN(milliseconds, UINT32_MAX) * RS_MILLISECOND;
    else
        return rs_parse_duration(text, delay, error);
    return 0;
}

/* As in perf, "10m" is minutes and "10M" is megabytes. */
static int store_switch_output(void *field, const char *text, struct rs_error *error)
{
    struct cli_record_settings *settings = field;
    struct rs_recorder_settings *recorder = &settings->recorder;
    settings->switches_output = recorder->stamped = true;
    if (!text || strcmp(text, "signal") == 0)
        return 0;
    const char *unit = text + strspn(text, "0123456789. \t");
    bool is_size = *unit && strchr("BbKkMGg", *unit);
    uint64_t *value = is_size ? &recorder->switch_size : &recorder->switch_time;
    if (!*unit || (is_size ? rs_parse_size : rs_parse_duration)(text, value, NULL) < 0 || !*value)
        return rs_fail(error, EINVAL, "'%s' is none of signal, a size such as 100M and a time such as 30s", text);
    return 0;
}

#define PLAN(member) target.session.plan.member
#define OPTION(letter, name, argument, member, store, help)                                                            \
    CLI_OPTION(letter, name, argument, struct cli_record_settings, member, store, help)
#define SWITCH(letter, name, member, help) CLI_SWITCH(letter, name, struct cli_record_settings, member, help)

const struct cli_option cli_record_options[] = {
    OPTION('o', "output", "FILE", recorder.path, cli_store_string,
           "write here, or with - to stdout (default: perf.data)"),
    CLI_GROUP(struct cli_record_settings, target, cli_target_options),
    CLI_GROUP(struct cli_record_settings, target, cli_latency_options),
    CLI_GROUP(struct cli_record_settings, format, cli_format_options),
    OPTION('z', "compression-level", "[N]", recorder.compression_level, store_compression, "compress with zstd"),
    SWITCH(0, "no-names", recorder.no_names, "leave names and lines out; reports then need the binaries"),
    OPTION('k', "clockid", "CLOCK", target.session.plan, store_clock, "the clock of the times (default: monotonic)"),
    OPTION('d', "data", NULL, PLAN(sample_type), store_data, "record data addresses, and what served each access"),
    OPTION(0, "phys-data", NULL, PLAN(sample_type), store_physical, "record physical data addresses"),
    OPTION(0, "sample-mem-info", NULL, PLAN(sample_type), store_source, "record what served each memory access"),
    OPTION(0, "data-page-size", NULL, PLAN(sample_type), store_data_page_size, "record the size of the data's page"),
    OPTION(0, "code-page-size", NULL, PLAN(sample_type), store_code_page_size, "record the size of the code's page"),
    OPTION('W', "weight", NULL, PLAN(sample_type), store_weight, "record weights, such as load latencies"),
    OPTION('R', "raw-samples", NULL, PLAN(sample_type), store_raw, "record every event's raw data"),
    OPTION(0, "sample-cpu", NULL, PLAN(sample_type), store_cpu, "record each sample's CPU"),
    OPTION(0, "all-cgroups", NULL, PLAN(sample_type), store_cgroups, "record each sample's cgroup"),
    SWITCH(0, "namespaces", PLAN(namespaces), "record the namespaces of new tasks"),
    OPTION('b', "branch-any", NULL, PLAN(branch_sample_type), store_any_branch, "record the last branches"),
    OPTION('j', "branch-filter", "KIND,...", PLAN(branch_sample_type), store_branch_filter,
           "record only such branches"),
    SWITCH(0, "switch-events", PLAN(switch_events), "record context switches"),
    SWITCH(0, "overwrite", PLAN(overwrite), "keep only what the rings hold at the end, or at SIGUSR2"),
    SWITCH('S', "snapshot", PLAN(aux_overwrite), "the same for a hardware trace"),
    OPTION('D', "delay", "MS", delay, store_delay, "start sampling after this long; -1 waits for --control"),
    OPTION(0, "control", "fifo:CTL[,ACK]|fd:N[,M]", control, cli_store_string,
           "obey enable, disable, snapshot, stop, ping and evlist"),
    OPTION(0, "max-size", "SIZE", max_size, cli_store_size, "stop when the file is this large"),
    {0, "switch-output", "[WHEN]", "start a new file at SIGUSR2, or after a size (100M) or a time (30s)", 0,
     store_switch_output},
    OPTION(0, "switch-max-files", "N", recorder.max_files, cli_store_number, "keep only the newest N of those files"),
    SWITCH(0, "timestamp-filename", recorder.stamped, "add the date and time to the file's name"),
    SWITCH(0, "tail-synthesize", recorder.describe_at_end, "describe the tasks again at the end of each file"),
    SWITCH('P', "period", ignored, "for perf's scripts: periods are always known"),
    SWITCH('T', "timestamp", ignored, "for perf's scripts: times are always recorded"),
    SWITCH('N', "no-buildid-cache", ignored, "for perf's scripts: there is no such cache"),
    SWITCH(0, "buildid-mmap", ignored, "for perf's scripts: mappings always carry build ids"),
    SWITCH(0, "no-bpf-event", ignored, "for perf's scripts: only the names of BPF programs are recorded"),
    CLI_END,
};

const char cli_record_perf_only_flags[] =
    "-B --no-buildid -I --intr-regs -n --no-samples -r --realtime -s --stat -u --uid -v --verbose --affinity --aio "
    "--aux-sample --buildid-all --data-mmap --debuginfod --dry-run --exclude-perf "
    "--kcore --kernel-callchains --latency --mmap-flush --no-buffering --num-thread-synthesize --off-cpu-thresh "
    "--per-thread --proc-map-timeout --running-time --sample-identifier --setup-filter "
    "--switch-output-event --synth --threads --timestamp-boundary --transaction --user-callchains --user-regs "
    "--vmlinux --group --clang-path --clang-opt";
