/* SPDX-License-Identifier: MIT */
#include "output/common/findings.h"

#include <stdio.h>

#include "base/clock.h"
#include "output/common/advice.h"
#include "output/common/number.h"
#include "perfdata/header.h"
#include "perfdata/tally.h"
#include "profile/heap/heap.h"
#include "profile/heap/records.h"
#include "profile/import/origin.h"
#include "symbol/runtime_frames.h"
#include "symbol/symbolizer.h"
#include "unwind/chain.h"

#define COUNT(number) rs_count_text(number).text
#define SHARE(part, whole) rs_share_text(part, whole).text
#define DURATION(nanoseconds) rs_duration_text(nanoseconds).text
#define PLURAL(number) ((number) == 1 ? "" : "s")

static bool is_serious(uint64_t part, uint64_t whole)
{
    return whole && (double)part >= 0.01 * (double)whole;
}

RS_PRINTF(3, 4) static void add(struct rs_findings *findings, struct rs_finding finding, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    finding.text = rs_arena_string(&findings->arena, text, strlen(text));
    if (finding.fix) {
        bool is_empty = !*finding.fix;
        finding.fix = is_empty ? NULL : rs_arena_string(&findings->arena, finding.fix, strlen(finding.fix));
        findings->failed |= !is_empty && !finding.fix;
    }
    finding.serious |= is_serious(finding.part, finding.whole);
    findings->failed |= !finding.text || !rs_vector_push(&findings->list, finding);
}

static void find_damage(struct rs_findings *findings, const struct rs_profile *profile, const struct rs_tally *tally)
{
    uint64_t damaged = profile->account.damaged_records + (tally ? tally->orphan_records : 0);
    if (tally && tally->cut_short)
        add(findings, (struct rs_finding){.kind = "cut_short", .serious = true},
            "The recording is unfinished or damaged; this is all that could be read of it");
    if (damaged)
        add(findings, (struct rs_finding){.kind = "damaged_records", .part = damaged, .serious = true},
            "%s damaged record%s had to be skipped", COUNT(damaged), PLURAL(damaged));
    if (tally && tally->unknown_records)
        add(findings, (struct rs_finding){.kind = "unknown_records", .part = tally->unknown_records},
            "%s record%s of a type that this release does not know had to be skipped", COUNT(tally->unknown_records),
            PLURAL(tally->unknown_records));
    bool perf_decodes =
        tally && tally->records[RS_FILE_RECORD_AUXTRACE_INFO] && profile->header->recorder != RS_RECORDED_BY_SIMPLEPERF;
    if (tally && tally->aux_bytes)
        add(findings,
            (struct rs_finding){.kind = "hardware_trace",
                                .fix = perf_decodes ? "turn it into samples with 'perf inject --itrace=i'" : NULL,
                                .part = tally->aux_bytes,
                                .serious = true},
            "%s of hardware trace is not decoded", rs_size_text(tally->aux_bytes).text);
    uint64_t gaps = profile->account.trace_gaps;
    if (gaps)
        add(findings,
            (struct rs_finding){
                .kind = "trace_gaps", .fix = "record with a larger AUX area (-m ,SIZE)", .part = gaps, .serious = true},
            "The hardware trace has %s gap%s, where its AUX area was full", COUNT(gaps), PLURAL(gaps));
}

static void find_losses(struct rs_findings *findings, const struct rs_profile *profile)
{
    const struct rs_profile_account *account = &profile->account;
    struct rs_advice advice = rs_advise_on_lost_samples(profile->header);
    uint64_t produced = account->samples + account->lost;
    if (account->lost)
        add(findings, (struct rs_finding){"lost_samples", NULL, NULL, advice.text, account->lost, produced, false},
            "%s of %s samples (%s) were lost while recording", COUNT(account->lost), COUNT(produced),
            SHARE(account->lost, produced));
    advice = rs_advise_on_lost_records(profile->header);
    if (account->lost_records)
        add(findings, (struct rs_finding){"lost_records", NULL, NULL, advice.text, account->lost_records, 0, true},
            "%s record%s of mappings, names or switches got lost, so some samples may be misplaced",
            COUNT(account->lost_records), PLURAL(account->lost_records));
    if (!account->throttles)
        return;
    advice = rs_advise_on_throttling(profile->header);
    struct rs_finding throttled = {
        .kind = "throttled",
        .fix = advice.text,
        .part = account->throttled_time,
        .whole = account->throttled_time + RS_MAX(account->sampled_time, account->last_time - account->first_time),
        .serious = !account->throttled_time,
    };
    add(findings, throttled, "The kernel throttled sampling %s time%s%s%s, so the busiest moments are undercounted",
        COUNT(account->throttles), PLURAL(account->throttles), account->throttled_time ? ", for " : "",
        account->throttled_time ? DURATION(account->throttled_time) : "");
}

static uint64_t withheld_samples(const struct rs_profile *profile)
{
    uint64_t count;
    return rs_header_note_number(profile->header, RS_NOTE_LOST_OUTSIDE_RINGS, &count) ? count : 0;
}

static void find_withheld_samples(struct rs_findings *findings, const struct rs_profile *profile)
{
    uint64_t withheld = withheld_samples(profile), all = profile->account.samples + profile->account.lost + withheld;
    if (withheld)
        add(findings, (struct rs_finding){.kind = "withheld_samples", .part = withheld, .whole = all},
            "The kernel's timer fell behind and skipped %s sample%s (%s), although the rings had room", COUNT(withheld),
            PLURAL(withheld), SHARE(withheld, all));
}

static void find_closed_programs(struct rs_findings *findings, const struct rs_profile *profile)
{
    uint64_t closed;
    struct rs_advice advice = rs_advise_on_closed_programs(profile->header);
    if (rs_header_note_number(profile->header, RS_NOTE_CLOSED_PROGRAMS, &closed))
        add(findings,
            (struct rs_finding){.kind = "closed_programs", .fix = advice.text, .part = closed, .serious = true},
            "The kernel stopped sampling %s program%s that gained privileges or could not be read", COUNT(closed),
            PLURAL(closed));
}

static void find_unwatched_children(struct rs_findings *findings, const struct rs_profile *profile)
{
    uint64_t count;
    struct rs_advice advice = rs_advise_on_existing_children(profile->header);
    if (rs_header_note_number(profile->header, RS_NOTE_EXISTING_CHILDREN, &count))
        add(findings,
            (struct rs_finding){.kind = "existing_children", .fix = advice.text, .part = count, .serious = true},
            "%s child process%s that already ran at the start %s not recorded", COUNT(count), count == 1 ? "" : "es",
            count == 1 ? "was" : "were");
    if (rs_header_note(profile->header, RS_NOTE_OUTLIVED))
        add(findings, (struct rs_finding){.kind = "outliving_children", .fix = RS_ADVICE_ON_SURVIVORS, .serious = true},
            "A child of the command was still running when recording stopped");
}

static void find_truncated_stacks(struct rs_findings *findings, const struct rs_profile *profile)
{
    const struct rs_profile_account *account = &profile->account;
    /* perf keeps mappings in the samples' rings. */
    bool lost_mappings =
        account->lost_records || (account->lost && profile->header->recorder != RS_RECORDED_BY_RINGSIDE);
    for (enum rs_stack_end end = RS_STACK_WHOLE + 1; end < RS_STACK_END_COUNT; end++) {
        const struct rs_stack_end_text *reason = rs_stack_end_text(end);
        uint64_t count = account->stack_ends[end];
        struct rs_advice advice = rs_advise_on_stack_end(profile->header, end, lost_mappings);
        if (count)
            add(findings,
                (struct rs_finding){"truncated_stacks", reason->key, NULL, advice.text, count, account->stacks, false},
                "%s of stacks stop short, at [truncated]: %s", SHARE(count, account->stacks), reason->cause);
    }
}

/* The measured samples with stacks, in *all, and those of them with a caller that `matches`. */
static uint64_t count_called_from(struct rs_findings *findings, const struct rs_profile *profile,
                                  bool (*matches)(const struct rs_profile *profile, uint32_t stack), uint64_t *all)
{
    bool *found = calloc(profile->stacks.count + 1, sizeof *found);
    uint64_t count = *all = 0;
    findings->failed |= !found;
    if (!found)
        return 0;
    for (uint32_t i = 0; i < profile->stacks.count; i++) {
        uint32_t parent = profile->stacks.items[i].parent;
        found[i] = parent != RS_NONE && (found[parent] || matches(profile, parent));
    }
    for (size_t i = 0; i < profile->rows.count; i++) {
        const struct rs_profile_row *row = &profile->rows.items[i];
        const struct rs_profile_event *event = &profile->events.items[profile->contexts.items[row->context].event];
        if (event->role == RS_ROLE_MEASURE && event->has_stacks) {
            *all += row->samples;
            count += found[row->stack] ? row->samples : 0;
        }
    }
    free(found);
    return count;
}

static bool is_inferred_mark(const struct rs_profile *profile, uint32_t stack)
{
    const struct rs_profile_function *function = rs_stack_function(profile, stack);
    return function->kind == RS_CODE_MARKER && !strcmp(function->name, "[inferred]");
}

static void find_inferred_callers(struct rs_findings *findings, const struct rs_profile *profile)
{
    bool has_any = false;
    for (size_t i = 0; i < profile->modules.count; i++)
        has_any |=
            profile->modules.items[i].kind == RS_CODE_MARKER && !strcmp(profile->modules.items[i].name, "[inferred]");
    uint64_t all = 0, inferred = has_any ? count_called_from(findings, profile, is_inferred_mark, &all) : 0;
    if (inferred)
        add(findings, (struct rs_finding){.kind = "inferred_callers", .part = inferred, .whole = all},
            "%s of stacks have outer callers that are likely but not proven, beyond [inferred]", SHARE(inferred, all));
}

static void find_probe_cost(struct rs_findings *findings, const struct rs_profile *profile)
{
    bool has_any = false;
    for (size_t i = 0; i < profile->modules.count; i++)
        has_any |=
            profile->modules.items[i].kind == RS_CODE_MARKER && !strcmp(profile->modules.items[i].name, RS_PROBE_FRAME);
    uint32_t event = RS_NONE;
    uint64_t cost = 0;
    for (size_t i = 0; has_any && i < profile->rows.count; i++) {
        const struct rs_profile_row *row = &profile->rows.items[i];
        const struct rs_profile_function *function = rs_stack_function(profile, row->stack);
        uint32_t own = profile->contexts.items[row->context].event;
        if (function->kind == RS_CODE_MARKER && !strcmp(function->name, RS_PROBE_FRAME) && own != profile->wall_event &&
            (event == RS_NONE || event == own)) {
            event = own;
            cost += row->samples;
        }
    }
    uint64_t all = cost ? profile->events.items[event].samples : 0;
    if (cost)
        add(findings, (struct rs_finding){.kind = "probe_cost", .part = cost, .whole = all},
            "%s of samples, at " RS_PROBE_FRAME ", are the cost of breakpoints and probes", SHARE(cost, all));
}

/* A frame-pointer chain does not say that it broke, but an outermost "caller" that is no code gives it away. */
static bool is_stray_root(const struct rs_profile *profile, uint32_t stack)
{
    return profile->stacks.items[stack].parent == RS_NONE && rs_stack_function(profile, stack)->kind == RS_CODE_UNKNOWN;
}

static void find_stray_stacks(struct rs_findings *findings, const struct rs_profile *profile)
{
    bool has_any = false;
    for (size_t i = 0; i < profile->modules.count; i++)
        has_any |= profile->modules.items[i].kind == RS_CODE_UNKNOWN;
    uint64_t all = 0, stray = has_any ? count_called_from(findings, profile, is_stray_root, &all) : 0;
    struct rs_advice advice = rs_advise_on_stray_stacks(profile->header);
    if (stray)
        add(findings, (struct rs_finding){"stray_stacks", NULL, NULL, advice.text, stray, all, false},
            "%s of stacks run off into memory that is no code, as they do where frame pointers are missing",
            SHARE(stray, all));
}

/* Gaps that are each too small to be shown first may add up to a large one. */
static void find_scattered_gaps(struct rs_findings *findings, const struct rs_profile *profile, uint64_t all)
{
    uint64_t unnamed = 0, files = 0;
    for (size_t i = 0; i < profile->modules.count; i++) {
        uint64_t count = profile->modules.items[i].unnamed_samples;
        if (count && !is_serious(count, all) && profile->modules.items[i].kind != RS_CODE_UNKNOWN) {
            unnamed += count;
            files++;
        }
    }
    if (is_serious(unnamed, all))
        add(findings, (struct rs_finding){"scattered_symbols", NULL, NULL, NULL, unnamed, all, false},
            "%s of samples have no name, spread over %s files; 'ringside info' gives each file's cause",
            SHARE(unnamed, all), COUNT(files));
}

static bool is_unreadable_mark(const struct rs_profile *profile, uint32_t stack)
{
    const struct rs_profile_function *function = rs_stack_function(profile, stack);
    return function->kind == RS_CODE_JIT && !strcmp(function->name, RS_UNREADABLE_FRAME_NAME);
}

/* The measured samples that have, anywhere in their stack, a frame of `module` or else one that failed its check. */
static uint64_t count_holding(struct rs_findings *findings, const struct rs_profile *profile, uint32_t module)
{
    bool *found = calloc(profile->stacks.count + 1, sizeof *found);
    uint64_t count = 0;
    findings->failed |= !found;
    for (uint32_t i = 0; found && i < profile->stacks.count; i++) {
        uint32_t parent = profile->stacks.items[i].parent;
        found[i] =
            (parent != RS_NONE && found[parent]) ||
            (module == RS_NONE ? is_unreadable_mark(profile, i) : rs_stack_function(profile, i)->module == module);
    }
    for (size_t i = 0; found && i < profile->rows.count; i++) {
        const struct rs_profile_row *row = &profile->rows.items[i];
        if (found[row->stack] &&
            profile->events.items[profile->contexts.items[row->context].event].role == RS_ROLE_MEASURE)
            count += row->samples;
    }
    free(found);
    return count;
}

static void find_unreadable_frames(struct rs_findings *findings, const struct rs_profile *profile, uint64_t all)
{
    bool has_any = false;
    for (size_t i = 0; i < profile->modules.count; i++)
        has_any |= profile->modules.items[i].object && profile->modules.items[i].object->kind == RS_OBJECT_RUNTIME;
    uint64_t count = has_any ? count_holding(findings, profile, RS_NONE) : 0;
    if (count)
        add(findings, (struct rs_finding){.kind = "unreadable_frames", .part = count, .whole = all},
            "%s of stacks have a frame that had changed or gone when it was read, shown as " RS_UNREADABLE_FRAME_NAME,
            SHARE(count, all));
}

/* Of "CAUSE; FIX", gives the finding the fix, and returns the length of the cause. */
static int take_fix(struct rs_finding *finding, const char *problem)
{
    const char *semicolon = strstr(problem, "; ");
    finding->fix = semicolon ? semicolon + 2 : NULL;
    return (int)(semicolon ? (size_t)(semicolon - problem) : strlen(problem));
}

static void find_runtime_problem(struct rs_findings *findings, const struct rs_profile *profile, uint32_t index,
                                 uint64_t all)
{
    const struct rs_profile_module *module = &profile->modules.items[index];
    const char *problem = module->object ? rs_runtime_problem(module->object) : NULL;
    if (!problem)
        return;
    struct rs_finding finding = {"runtime", module->name, .part = count_holding(findings, profile, index), all};
    int cause = take_fix(&finding, problem);
    add(findings, finding, "%s of stacks go through %s: %.*s", SHARE(finding.part, all), module->name, cause, problem);
}

static void find_missing_names(struct rs_findings *findings, const struct rs_profile *profile)
{
    uint64_t all = 0;
    for (size_t i = 0; i < profile->modules.count; i++)
        all += profile->modules.items[i].samples;
    find_scattered_gaps(findings, profile, all);
    find_unreadable_frames(findings, profile, all);
    for (size_t i = 0; i < profile->modules.count; i++) {
        const struct rs_profile_module *module = &profile->modules.items[i];
        find_runtime_problem(findings, profile, (uint32_t)i, all);
        const char *problem = module->object ? rs_symbolizer_problem(profile->symbolizer, module->object) : NULL;
        findings->failed |= problem == rs_problem_unknown;
        struct rs_finding finding = {"missing_symbols", module->name, NULL, NULL, module->unnamed_samples, all, false};
        const char *why = problem                 ? problem
                          : rs_origin_of(profile) ? "the profile has only addresses"
                                                  : "no symbol covers them";
        int cause = take_fix(&finding, why);
        if (module->kind == RS_CODE_UNKNOWN && module->unnamed_samples && !problem) {
            finding.kind = "unmapped_samples";
            add(findings, finding, "%s of samples fell in no recorded mapping", SHARE(finding.part, all));
        } else if (module->unnamed_samples) {
            add(findings, finding, "%s of samples have no name, in %s: %.*s", SHARE(finding.part, all), module->name,
                cause, why);
        } else if (problem && module->unnamed_addresses) {
            add(findings, finding, "Callers in %s have no name: %.*s", module->name, cause, why);
        } else if (problem) {
            finding.kind = "doubtful_symbols";
            finding.part = module->samples;
            add(findings, finding, "Names in %s (%s of samples) are in doubt: %.*s", module->name,
                SHARE(module->samples, all), cause, why);
        }
    }
}

static void find_steal(struct rs_findings *findings, const struct rs_profile *profile)
{
    uint64_t steal, whole;
    /* The kernel's count is no finer than that. */
    if (rs_header_note_number(profile->header, RS_NOTE_STEAL, &steal) && steal >= 10 * RS_MILLISECOND &&
        rs_header_note_number(profile->header, RS_NOTE_STEAL_WHOLE, &whole))
        add(findings, (struct rs_finding){.kind = "stolen_time", .part = steal, .whole = whole},
            "%s of the time on a CPU (%s of %s) was steal: the hypervisor ran something else, and that is no CPU time",
            SHARE(steal, whole), DURATION(steal), DURATION(whole));
}

/* Each new task leaves up to one sampling period unsampled on each CPU that it uses. */
static bool may_be_short_lives(const struct rs_profile *profile, const struct rs_tally *tally, uint64_t unsampled)
{
    const struct perf_event_attr *attr = &profile->header->events.items[profile->main_event].attr;
    double period = attr->freq ? 1e9 / (double)RS_MAX(attr->sample_freq, 1) : (double)attr->sample_period;
    uint64_t forks = tally ? tally->records[PERF_RECORD_FORK] : profile->account.unsampled_processes;
    return 4 * period * (double)forks >= (double)unsampled;
}

static void find_unsampled_time(struct rs_findings *findings, const struct rs_profile *profile,
                                const struct rs_tally *tally)
{
    const struct rs_header *header = profile->header;
    const struct rs_profile_account *account = &profile->account;
    if (profile->main_event >= header->events.count)
        return;
    const struct perf_event_attr *attr = &header->events.items[profile->main_event].attr;
    uint64_t user = 0, system = 0;
    bool known = rs_header_note_number(header, RS_NOTE_USER_TIME, &user) &&
                 rs_header_note_number(header, RS_NOTE_SYSTEM_TIME, &system);
    bool hides_kernel = attr->exclude_kernel && !attr->exclude_user && attr->type != PERF_TYPE_BREAKPOINT;
    uint64_t used = user + system, expected = (attr->exclude_user ? 0 : user) + (attr->exclude_kernel ? 0 : system);

    struct rs_advice permit = rs_advise_on_hidden_kernel(header);
    if (hides_kernel && known && system)
        add(findings, (struct rs_finding){"kernel_time_hidden", NULL, NULL, permit.text, system, used, false},
            "%s of CPU time (%s) was spent in the kernel, which was not sampled", SHARE(system, used),
            DURATION(system));
    else if (hides_kernel && !known)
        add(findings, (struct rs_finding){.kind = "kernel_time_hidden", .fix = permit.text},
            "Time in the kernel was not sampled");

    /* Where a CPU's events run on from task to task, a short process has a fair chance. */
    uint64_t short_lived = rs_was_recorded_by_cpu(header) ? 0 : account->unsampled_processes;
    struct rs_advice advice = rs_advise_on_short_lives(header);
    char processes[96] = "";
    if (short_lived)
        snprintf(processes, sizeof processes, "%s process%s ended before a first sample", COUNT(short_lived),
                 short_lived == 1 ? "" : "es");
    /* Lost samples are told of already, and the kernel's own accounting is only good to a tick or two. */
    double produced = (double)account->samples + (double)account->lost + (double)withheld_samples(profile);
    double kept = account->samples ? (double)account->samples / produced : 1;
    uint64_t seen = (uint64_t)RS_MIN((double)account->sampled_time / kept, 1e19);
    bool comparable = known && (account->sampled_time || (!account->samples && attr->freq));
    if (comparable && expected > seen && expected - seen > RS_MAX(expected / 20, 20 * RS_MILLISECOND))
        add(findings,
            (struct rs_finding){"unsampled_time", NULL, NULL,
                                may_be_short_lives(profile, tally, expected - seen) ? advice.text : NULL,
                                expected - seen, used, false},
            "%s of CPU time (%s of %s) got no sample%s%s", SHARE(expected - seen, used), DURATION(expected - seen),
            DURATION(used), short_lived ? ": " : "", processes);
    else if (short_lived && attr->freq)
        add(findings,
            (struct rs_finding){"unsampled_processes", NULL, NULL, advice.text, short_lived, 0,
                                !comparable && short_lived > account->samples / 50 + 1},
            "%s", processes);
}

static void find_missing_waits(struct rs_findings *findings, const struct rs_profile *profile)
{
    const struct rs_profile_account *account = &profile->account;
    if (profile->wall_event == RS_NONE)
        return;
    struct rs_advice advice = rs_advise_on_missing_switches(profile->header);
    if (!account->has_switches)
        add(findings, (struct rs_finding){.kind = "no_off_cpu_time", .fix = advice.text, .serious = true},
            "Time off the CPU was not recorded, so wall time here is only time on the CPU");
    if (account->waits_with_borrowed_stack)
        add(findings,
            (struct rs_finding){
                .kind = "borrowed_wait_stacks", .part = account->waits_with_borrowed_stack, .whole = account->waits},
            "%s of %s waits got no stack, and are placed by those that did: in the same thread, and about as long",
            COUNT(account->waits_with_borrowed_stack), COUNT(account->waits));
    if (!account->has_switches || !account->waits_without_stack)
        return;
    advice = rs_advise_on_missing_wait_stacks(profile->header);
    bool all = account->waits_without_stack == account->waits;
    bool is_unprivileged = rs_header_note(profile->header, RS_NOTE_ORDINARY_USER) != NULL;
    struct rs_finding finding = {
        .kind = "waits_without_stack",
        .fix = all || is_unprivileged ? advice.text : NULL,
        .part = account->waits_without_stack,
        .serious = account->waits_without_stack > account->waits / 4,
    };
    add(findings, finding, "%s of %s waits have a length but no stack", COUNT(finding.part), COUNT(account->waits));
}

static void find_missing_wakers(struct rs_findings *findings, const struct rs_profile *profile)
{
    const struct rs_profile_account *account = &profile->account;
    bool has_wakings = false, shows_waits = profile->wall_event != RS_NONE;
    for (size_t i = 0; i < profile->events.count; i++)
        has_wakings |= profile->events.items[i].role == RS_ROLE_WAKE;
    if (!account->has_switches)
        return;
    struct rs_advice advice = rs_advise_on_missing_wakers(profile->header);
    uint64_t nameless = account->outside_wakers + account->unmatched_waits;
    struct rs_finding in_namespace = {.kind = "pid_namespace",
                                      .fix = "record from outside the pid namespace",
                                      .part = nameless,
                                      .serious = nameless > account->waits / 4};
    if (!has_wakings && (shows_waits || rs_header_note(profile->header, RS_NOTE_OFF_CPU)))
        add(findings, (struct rs_finding){.kind = "no_wakers", .fix = advice.text},
            "Wakers were not recorded, so a thread that was woken counts as blocked until it runs");
    else if (nameless)
        add(findings, in_namespace,
            "%s of %s waits have no waker, as this was recorded in a pid namespace: %s were ended from outside it, and "
            "%s could not be matched to a waking",
            COUNT(nameless), COUNT(account->waits), COUNT(account->outside_wakers), COUNT(account->unmatched_waits));
    else if (has_wakings && !shows_waits && rs_header_note(profile->header, RS_NOTE_PID_NAMESPACE))
        add(findings, in_namespace,
            "This was recorded in a pid namespace, so wakers outside it have no name, nor have those of waits that "
            "began before the recording");
}

static void find_heap_losses(struct rs_findings *findings, const struct rs_profile *profile, const struct rs_heap *heap)
{
    struct rs_advice advice = rs_advise_on_lost_samples(profile->header);
    uint64_t number,
        produced = heap->lost_allocations + profile->events.items[heap->bytes[RS_HEAP_VIEW_ALLOCATED]].all_samples;
    if (heap->lost_changes)
        add(findings, (struct rs_finding){"heap_lost_frees", NULL, NULL, advice.text, heap->lost_changes, 0, true},
            "Up to %s sampled free%s got lost, so heap-live and heap-peak may show memory that was freed",
            COUNT(heap->lost_changes), PLURAL(heap->lost_changes));
    if (heap->lost_allocations)
        add(findings,
            (struct rs_finding){"heap_lost_allocations", NULL, NULL, advice.text, heap->lost_allocations, produced},
            "%s of sampled allocations got lost, so the heap's figures are too low",
            SHARE(heap->lost_allocations, produced));
    if (rs_header_note_number(profile->header, RS_NOTE_HEAP_PAUSES, &number))
        add(findings, (struct rs_finding){.kind = "heap_paused", .part = number, .serious = true},
            "Sampling was paused, so heap-live and heap-peak may show memory that was freed meanwhile");
    if (rs_header_note_number(profile->header, RS_NOTE_HEAP_THINNED_TO, &number))
        add(findings, (struct rs_finding){.kind = "heap_thinned", .fix = "raise --max-memory", .serious = true},
            "For want of memory, allocations from before the window were thinned to one in %s, which widens margins",
            rs_size_text(number).text);
}

static void find_heap_gaps(struct rs_findings *findings, const struct rs_profile *profile)
{
    const struct rs_heap *heap = rs_heap_of(profile);
    if (!heap)
        return;
    find_heap_losses(findings, profile, heap);
    const struct rs_unseen_programs *bare = &heap->without_sampler, *own = &heap->with_own_allocator;
    if (bare->count)
        add(findings,
            (struct rs_finding){.kind = "heap_no_sampler", .subject = bare->name, .part = bare->count, .serious = true},
            "The heap of %s program%s, such as %s, is missing: one that is static, set-user-ID or started without "
            "LD_PRELOAD has no sampler",
            COUNT(bare->count), PLURAL(bare->count), bare->name);
    if (own->count)
        add(findings,
            (struct rs_finding){"heap_own_allocator", own->name, NULL, "link with the allocator's shared library",
                                own->count, 0, true},
            "The sampler sees only the mappings of %s program%s, such as %s, with an allocator linked in",
            COUNT(own->count), PLURAL(own->count), own->name);
    if (rs_header_note(profile->header, RS_NOTE_HEAP_JOINED))
        add(findings, (struct rs_finding){.kind = "heap_joined_late", .serious = true},
            "The heap's figures leave out what was allocated before the recording began");
    uint64_t peak = profile->events.items[heap->bytes[RS_HEAP_VIEW_PEAK]].all_period;
    if (heap->most_resident / 2 > peak + 32 * RS_MIB && !own->count &&
        !rs_header_note(profile->header, RS_NOTE_HEAP_JOINED))
        add(findings,
            (struct rs_finding){
                .kind = "heap_unexplained", .part = heap->most_resident - peak, .whole = heap->most_resident},
            "Up to %s was resident, and allocations explain only %s; the rest may be mapped files, freed memory that "
            "the allocator keeps, or a private allocator's",
            rs_size_text(heap->most_resident).text, rs_size_text(peak).text);
    if (!bare->count && !own->count && !profile->events.items[heap->bytes[RS_HEAP_VIEW_ALLOCATED]].all_samples &&
        !profile->events.items[heap->bytes[RS_HEAP_VIEW_PEAK]].all_samples)
        add(findings,
            (struct rs_finding){
                .kind = "heap_no_samples", .fix = "sample more often, as with --heap=4K", .serious = true},
            "No allocation was sampled: too little came from malloc, new and mmap");
}

static void find_imported_gaps(struct rs_findings *findings, const struct rs_profile *profile)
{
    const struct rs_origin *origin = rs_origin_of(profile);
    if (origin)
        add(findings, (struct rs_finding){.kind = "not_a_recording", .serious = true}, "%s", origin->remark);
}

/* A serious finding of unknown size may concern everything. */
static double weight(const struct rs_finding *finding)
{
    return finding->whole ? (double)finding->part / (double)finding->whole : finding->serious;
}

static int gravest_first(const void *left, const void *right)
{
    const struct rs_finding *a = left, *b = right;
    if (a->serious != b->serious)
        return a->serious ? -1 : 1;
    int order = RS_COMPARE(weight(b), weight(a));
    return order ? order : strcmp(a->text, b->text);
}

int rs_findings_gather(struct rs_findings *findings, const struct rs_profile *profile, const struct rs_tally *tally,
                       struct rs_error *error)
{
    *findings = (struct rs_findings){0};
    find_imported_gaps(findings, profile);
    find_damage(findings, profile, tally);
    find_losses(findings, profile);
    find_withheld_samples(findings, profile);
    find_closed_programs(findings, profile);
    find_unwatched_children(findings, profile);
    find_truncated_stacks(findings, profile);
    find_inferred_callers(findings, profile);
    find_probe_cost(findings, profile);
    find_stray_stacks(findings, profile);
    find_missing_names(findings, profile);
    find_steal(findings, profile);
    find_unsampled_time(findings, profile, tally);
    find_missing_waits(findings, profile);
    find_missing_wakers(findings, profile);
    find_heap_gaps(findings, profile);
    rs_vector_sort(&findings->list, gravest_first);
    return findings->failed ? rs_fail_memory(error) : 0;
}

void rs_findings_free(struct rs_findings *findings)
{
    rs_vector_free(&findings->list);
    rs_arena_free(&findings->arena);
}

void rs_findings_json(const struct rs_findings *findings, struct rs_json *json, const char *key)
{
    rs_json_array(json, key);
    for (size_t i = 0; i < findings->list.count; i++) {
        const struct rs_finding *finding = &findings->list.items[i];
        rs_json_object(json, NULL);
        rs_json_string(json, "kind", finding->kind);
        rs_json_string(json, "subject", finding->subject);
        rs_json_string(json, "text", finding->text);
        rs_json_string(json, "fix", finding->fix);
        rs_json_unsigned(json, "count", finding->part);
        if (finding->whole)
            rs_json_fixed(json, "share", (uint64_t)(RS_MIN(weight(finding), 1.0) * 1e6 + 0.5), 6);
        else
            rs_json_string(json, "share", NULL);
        rs_json_bool(json, "serious", finding->serious);
        rs_json_close(json);
    }
    rs_json_close(json);
}
