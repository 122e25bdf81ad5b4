/* SPDX-License-Identifier: MIT */
#include "output/common/findings.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"
#include "output/common/finders.h"
#include "perfdata/tally.h"
#include "profile/import/origin.h"

void rs_findings_add(struct rs_findings *findings, struct rs_finding finding, const char *format, ...)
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
    finding.serious |= rs_is_serious(finding.part, finding.whole);
    findings->failed |= !finding.text || !rs_vector_push(&findings->list, finding);
}

static void find_damage(struct rs_findings *findings, const struct rs_profile *profile, const struct rs_tally *tally)
{
    uint64_t damaged = profile->account.damaged_records + (tally ? tally->orphan_records : 0);
    if (tally && tally->cut_short)
        rs_findings_add(findings, (struct rs_finding){.kind = "cut_short", .serious = true},
                        "The recording is unfinished or damaged; this is all that could be read of it");
    if (damaged)
        rs_findings_add(findings, (struct rs_finding){.kind = "damaged_records", .part = damaged, .serious = true},
                        "%s damaged record%s had to be skipped", COUNT(damaged), PLURAL(damaged));
    if (tally && tally->unknown_records)
        rs_findings_add(findings, (struct rs_finding){.kind = "unknown_records", .part = tally->unknown_records},
                        "%s record%s of a type that this release does not know had to be skipped",
                        COUNT(tally->unknown_records), PLURAL(tally->unknown_records));
    bool perf_decodes =
        tally && tally->records[RS_FILE_RECORD_AUXTRACE_INFO] && profile->header->recorder != RS_RECORDED_BY_SIMPLEPERF;
    if (tally && tally->aux_bytes)
        rs_findings_add(
            findings,
            (struct rs_finding){.kind = "hardware_trace",
                                .fix = perf_decodes ? "turn it into samples with 'perf inject --itrace=i'" : NULL,
                                .part = tally->aux_bytes,
                                .serious = true},
            "%s of hardware trace is not decoded", rs_size_text(tally->aux_bytes).text);
    uint64_t gaps = profile->account.trace_gaps;
    if (gaps)
        rs_findings_add(
            findings,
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
        rs_findings_add(findings,
                        (struct rs_finding){"lost_samples", NULL, NULL, advice.text, account->lost, produced, false},
                        "%s of %s samples (%s) were lost while recording", COUNT(account->lost), COUNT(produced),
                        SHARE(account->lost, produced));
    advice = rs_advise_on_lost_records(profile->header);
    if (account->lost_records)
        rs_findings_add(findings,
                        (struct rs_finding){"lost_records", NULL, NULL, advice.text, account->lost_records, 0, true},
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
    rs_findings_add(findings, throttled,
                    "The kernel throttled sampling %s time%s%s%s, so the busiest moments are undercounted",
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
        rs_findings_add(findings, (struct rs_finding){.kind = "withheld_samples", .part = withheld, .whole = all},
                        "The kernel's timer fell behind and skipped %s sample%s (%s), although the rings had room",
                        COUNT(withheld), PLURAL(withheld), SHARE(withheld, all));
}

static void find_closed_programs(struct rs_findings *findings, const struct rs_profile *profile)
{
    uint64_t closed;
    struct rs_advice advice = rs_advise_on_closed_programs(profile->header);
    if (rs_header_note_number(profile->header, RS_NOTE_CLOSED_PROGRAMS, &closed))
        rs_findings_add(
            findings,
            (struct rs_finding){.kind = "closed_programs", .fix = advice.text, .part = closed, .serious = true},
            "The kernel stopped sampling %s program%s that gained privileges or could not be read", COUNT(closed),
            PLURAL(closed));
}

static void find_unwatched_children(struct rs_findings *findings, const struct rs_profile *profile)
{
    uint64_t count;
    struct rs_advice advice = rs_advise_on_existing_children(profile->header);
    if (rs_header_note_number(profile->header, RS_NOTE_EXISTING_CHILDREN, &count))
        rs_findings_add(
            findings,
            (struct rs_finding){.kind = "existing_children", .fix = advice.text, .part = count, .serious = true},
            "%s child process%s that already ran at the start %s not recorded", COUNT(count), count == 1 ? "" : "es",
            count == 1 ? "was" : "were");
    if (rs_header_note(profile->header, RS_NOTE_OUTLIVED))
        rs_findings_add(
            findings, (struct rs_finding){.kind = "outliving_children", .fix = RS_ADVICE_ON_SURVIVORS, .serious = true},
            "A child of the command was still running when recording stopped");
}

static void find_steal(struct rs_findings *findings, const struct rs_profile *profile)
{
    uint64_t steal, whole;
    /* The kernel's count is no finer than that. */
    if (rs_header_note_number(profile->header, RS_NOTE_STEAL, &steal) && steal >= 10 * RS_MILLISECOND &&
        rs_header_note_number(profile->header, RS_NOTE_STEAL_WHOLE, &whole))
        rs_findings_add(
            findings, (struct rs_finding){.kind = "stolen_time", .part = steal, .whole = whole},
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
        rs_findings_add(findings,
                        (struct rs_finding){"kernel_time_hidden", NULL, NULL, permit.text, system, used, false},
                        "%s of CPU time (%s) was spent in the kernel, which was not sampled", SHARE(system, used),
                        DURATION(system));
    else if (hides_kernel && !known)
        rs_findings_add(findings, (struct rs_finding){.kind = "kernel_time_hidden", .fix = permit.text},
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
        rs_findings_add(findings,
                        (struct rs_finding){"unsampled_time", NULL, NULL,
                                            may_be_short_lives(profile, tally, expected - seen) ? advice.text : NULL,
                                            expected - seen, used, false},
                        "%s of CPU time (%s of %s) got no sample%s%s", SHARE(expected - seen, used),
                        DURATION(expected - seen), DURATION(used), short_lived ? ": " : "", processes);
    else if (short_lived && attr->freq)
        rs_findings_add(findings,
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
        rs_findings_add(findings, (struct rs_finding){.kind = "no_off_cpu_time", .fix = advice.text, .serious = true},
                        "Time off the CPU was not recorded, so wall time here is only time on the CPU");
    if (account->waits_with_borrowed_stack)
        rs_findings_add(
            findings,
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
    rs_findings_add(findings, finding, "%s of %s waits have a length but no stack", COUNT(finding.part),
                    COUNT(account->waits));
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
        rs_findings_add(findings, (struct rs_finding){.kind = "no_wakers", .fix = advice.text},
                        "Wakers were not recorded, so a thread that was woken counts as blocked until it runs");
    else if (nameless)
        rs_findings_add(
            findings, in_namespace,
            "%s of %s waits have no waker, as this was recorded in a pid namespace: %s were ended from outside it, and "
            "%s could not be matched to a waking",
            COUNT(nameless), COUNT(account->waits), COUNT(account->outside_wakers), COUNT(account->unmatched_waits));
    else if (has_wakings && !shows_waits && rs_header_note(profile->header, RS_NOTE_PID_NAMESPACE))
        rs_findings_add(
            findings, in_namespace,
            "This was recorded in a pid namespace, so wakers outside it have no name, nor have those of waits that "
            "began before the recording");
}

static void find_imported_gaps(struct rs_findings *findings, const struct rs_profile *profile)
{
    const struct rs_origin *origin = rs_origin_of(profile);
    if (origin)
        rs_findings_add(findings, (struct rs_finding){.kind = "not_a_recording", .serious = true}, "%s",
                        origin->remark);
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
    rs_find_stack_gaps(findings, profile);
    find_steal(findings, profile);
    find_unsampled_time(findings, profile, tally);
    find_missing_waits(findings, profile);
    find_missing_wakers(findings, profile);
    rs_find_heap_gaps(findings, profile);
    rs_vector_sort(&findings->list, gravest_first);
    return findings->failed ? rs_fail_memory(error) : 0;
}

void rs_findings_free(struct rs_findings *findings)
{
    rs_vector_free(&findings->list);
    rs_arena_free(&findings->arena);
}

bool rs_is_about_cpu_time(const struct rs_finding *finding)
{
    static const char *const kinds[] = {"kernel_time_hidden", "unsampled_time", "unsampled_processes", "probe_cost",
                                        NULL};
    return rs_is_one_of(finding->kind, kinds);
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
