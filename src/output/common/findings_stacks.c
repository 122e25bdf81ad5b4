/* SPDX-License-Identifier: MIT */
/* What is missing from stacks, and from the names of their frames. */
#include "output/common/finders.h"
#include "profile/import/origin.h"
#include "symbol/runtime_frames.h"
#include "symbol/symbolizer.h"
#include "unwind/chain.h"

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
            rs_findings_add(
                findings,
                (struct rs_finding){"truncated_stacks", reason->key, NULL, advice.text, count, account->stacks, false},
                "%s of stacks stop short, at [truncated]: %s", SHARE(count, account->stacks), reason->cause);
    }
}

typedef bool frame_test(const struct rs_profile *profile, uint32_t stack, uint32_t module);

/* The measured samples that have, anywhere in their stack, a frame that passes the test. */
static uint64_t count_holding(struct rs_findings *findings, const struct rs_profile *profile, frame_test *passes,
                              uint32_t module)
{
    bool *found = rs_array_new(profile->stacks.count, sizeof *found);
    uint64_t count = 0;
    findings->failed |= !found;
    for (uint32_t i = 0; found && i < profile->stacks.count; i++) {
        uint32_t parent = profile->stacks.items[i].parent;
        found[i] = (parent != RS_NONE && found[parent]) || passes(profile, i, module);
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

static uint64_t count_stacks(const struct rs_profile *profile)
{
    uint64_t count = 0;
    for (const struct rs_profile_event *event = profile->events.items;
         event < profile->events.items + profile->events.count; event++)
        count += event->role == RS_ROLE_MEASURE && event->has_stacks ? event->samples : 0;
    return count;
}

/* A look at the few modules spares most profiles a search of their stacks. `name` may be NULL. */
static bool has_module(const struct rs_profile *profile, enum rs_code_kind kind, const char *name)
{
    for (size_t i = 0; i < profile->modules.count; i++)
        if (profile->modules.items[i].kind == kind && (!name || !strcmp(profile->modules.items[i].name, name)))
            return true;
    return false;
}

static bool is_in_module(const struct rs_profile *profile, uint32_t stack, uint32_t module)
{
    return rs_stack_function(profile, stack)->module == module;
}

static bool is_inferred_mark(const struct rs_profile *profile, uint32_t stack, uint32_t module RS_UNUSED)
{
    const struct rs_profile_function *function = rs_stack_function(profile, stack);
    return function->kind == RS_CODE_MARKER && !strcmp(function->name, "[inferred]");
}

static void find_inferred_callers(struct rs_findings *findings, const struct rs_profile *profile)
{
    bool has_any = has_module(profile, RS_CODE_MARKER, "[inferred]");
    uint64_t all = count_stacks(profile);
    uint64_t inferred = has_any ? count_holding(findings, profile, is_inferred_mark, RS_NONE) : 0;
    if (inferred)
        rs_findings_add(findings, (struct rs_finding){.kind = "inferred_callers", .part = inferred, .whole = all},
                        "%s of stacks have outer callers that are likely but not proven, beyond [inferred]",
                        SHARE(inferred, all));
}

static void find_probe_cost(struct rs_findings *findings, const struct rs_profile *profile)
{
    bool has_any = has_module(profile, RS_CODE_MARKER, RS_PROBE_FRAME);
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
        rs_findings_add(findings, (struct rs_finding){.kind = "probe_cost", .part = cost, .whole = all},
                        "%s of samples, at " RS_PROBE_FRAME ", are the cost of breakpoints and probes",
                        SHARE(cost, all));
}

/* A frame-pointer chain does not say that it broke, but an outermost "caller" that is no code gives it away. */
static bool has_stray_caller(const struct rs_profile *profile, uint32_t stack, uint32_t module RS_UNUSED)
{
    uint32_t caller = profile->stacks.items[stack].parent;
    return caller != RS_NONE && profile->stacks.items[caller].parent == RS_NONE &&
           rs_stack_function(profile, caller)->kind == RS_CODE_UNKNOWN;
}

static void find_stray_stacks(struct rs_findings *findings, const struct rs_profile *profile)
{
    bool has_any = has_module(profile, RS_CODE_UNKNOWN, NULL);
    uint64_t all = count_stacks(profile);
    uint64_t stray = has_any ? count_holding(findings, profile, has_stray_caller, RS_NONE) : 0;
    struct rs_advice advice = rs_advise_on_stray_stacks(profile->header);
    if (stray)
        rs_findings_add(findings, (struct rs_finding){"stray_stacks", NULL, NULL, advice.text, stray, all, false},
                        "%s of stacks run off into memory that is no code, as they do where frame pointers are missing",
                        SHARE(stray, all));
}

/* Gaps that are each too small to be shown first may add up to a large one. */
static void find_scattered_gaps(struct rs_findings *findings, const struct rs_profile *profile, uint64_t all)
{
    uint64_t unnamed = 0, files = 0;
    for (size_t i = 0; i < profile->modules.count; i++) {
        uint64_t count = profile->modules.items[i].unnamed_samples;
        if (count && !rs_is_serious(count, all) && profile->modules.items[i].kind != RS_CODE_UNKNOWN) {
            unnamed += count;
            files++;
        }
    }
    if (rs_is_serious(unnamed, all))
        rs_findings_add(findings, (struct rs_finding){"scattered_symbols", NULL, NULL, NULL, unnamed, all, false},
                        "%s of samples have no name, spread over %s files; 'ringside info' gives each file's cause",
                        SHARE(unnamed, all), COUNT(files));
}

static bool is_unreadable_mark(const struct rs_profile *profile, uint32_t stack, uint32_t module RS_UNUSED)
{
    const struct rs_profile_function *function = rs_stack_function(profile, stack);
    return function->kind == RS_CODE_JIT && !strcmp(function->name, RS_UNREADABLE_FRAME_NAME);
}

static void find_unreadable_frames(struct rs_findings *findings, const struct rs_profile *profile, uint64_t all)
{
    bool has_any = has_module(profile, RS_CODE_JIT, NULL);
    uint64_t count = has_any ? count_holding(findings, profile, is_unreadable_mark, RS_NONE) : 0;
    if (count)
        rs_findings_add(
            findings, (struct rs_finding){.kind = "unreadable_frames", .part = count, .whole = all},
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

static const char *runtime_problem_of(const struct rs_profile_module *module)
{
    return module->object ? rs_runtime_problem(module->object) : NULL;
}

/* A runtime's file and its generated code may have the same problem. The one with the most samples tells it. */
static bool is_told_by_another(const struct rs_profile *profile, uint32_t index, const char *problem)
{
    const struct rs_profile_module *modules = profile->modules.items;
    for (uint32_t i = 0; i < profile->modules.count; i++) {
        bool is_before = modules[i].samples + (i < index) > modules[index].samples;
        if (is_before && runtime_problem_of(&modules[i]) && !strcmp(runtime_problem_of(&modules[i]), problem))
            return true;
    }
    return false;
}

static void find_runtime_problem(struct rs_findings *findings, const struct rs_profile *profile, uint32_t index,
                                 uint64_t all)
{
    const struct rs_profile_module *module = &profile->modules.items[index];
    const char *problem = runtime_problem_of(module);
    if (!problem || is_told_by_another(profile, index, problem))
        return;
    struct rs_finding finding = {"runtime", module->name, .part = count_holding(findings, profile, is_in_module, index),
                                 all};
    int cause = take_fix(&finding, problem);
    rs_findings_add(findings, finding, "%s of stacks go through %s: %.*s", SHARE(finding.part, all), module->name,
                    cause, problem);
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
            rs_findings_add(findings, finding, "%s of samples fell in no recorded mapping", SHARE(finding.part, all));
        } else if (module->unnamed_samples) {
            rs_findings_add(findings, finding, "%s of samples have no name, in %s: %.*s", SHARE(finding.part, all),
                            module->name, cause, why);
        } else if (problem && module->unnamed_addresses) {
            rs_findings_add(findings, finding, "Callers in %s have no name: %.*s", module->name, cause, why);
        } else if (problem) {
            finding.kind = "doubtful_symbols";
            finding.part = module->samples;
            rs_findings_add(findings, finding, "Names in %s (%s of samples) are in doubt: %.*s", module->name,
                            SHARE(module->samples, all), cause, why);
        }
    }
}

void rs_find_stack_gaps(struct rs_findings *findings, const struct rs_profile *profile)
{
    find_truncated_stacks(findings, profile);
    find_inferred_callers(findings, profile);
    find_probe_cost(findings, profile);
    find_stray_stacks(findings, profile);
    find_missing_names(findings, profile);
}
