/* SPDX-License-Identifier: MIT */
/* Finds the function that a name means. */
#include "output/annotate/annotation.h"

#include "base/parse.h"
#include "object/object.h"
#include "output/common/labels.h"
#include "output/common/number.h"
#include "symbol/plain_name.h"

#define MOST_LISTED 20

enum likeness {
    UNLIKE,
    CONTAINS,
    SHORT_FORM, /* less its scope, template arguments, version or clone suffix */
    SAME,
};

struct weight {
    uint64_t self, total;
    size_t last_row;
};

struct candidate {
    const struct rs_profile_function *function;
    struct weight weight;
};

typedef RS_VECTOR(struct candidate) candidate_list;

static enum likeness likeness_of(const struct rs_profile_function *function, const char *typed)
{
    struct rs_plain_name plain = rs_plain_name(function->name);
    bool is_alias =
        plain.text != function->name && strlen(typed) == plain.length && !strncmp(plain.text, typed, plain.length);
    if (is_alias || !strcmp(function->name, typed) || !strcmp(function->raw_name, typed))
        return SAME;
    const char *name = function->name;
    int depth = 0;
    for (const char *at = name; *at; depth += (*at == '<') - (*at == '>'), at++)
        if (!depth && (at == name || at[-1] == ':' || at[-1] == '.') && !strncmp(at, typed, strlen(typed)) &&
            strchr("<.@(", at[strlen(typed)]))
            return SHORT_FORM;
    return strcasestr(name, typed) ? CONTAINS : UNLIKE;
}

static bool is_same_build(const struct rs_profile *profile, uint32_t a, uint32_t b)
{
    const struct rs_object *one = profile->modules.items[a].object, *other = profile->modules.items[b].object;
    return a == b || (one && other && one->base == other->base &&
                      rs_binary_id_equal(&one->identity.build_id, &other->identity.build_id));
}

static bool is_namesake(const struct rs_profile *profile, const struct rs_profile_function *a,
                        const struct rs_profile_function *b)
{
    return !strcmp(a->name, b->name) && is_same_build(profile, a->module, b->module);
}

static bool is_same(const struct rs_profile *profile, const struct rs_profile_function *a,
                    const struct rs_profile_function *b)
{
    return a->inlined == b->inlined && a->start == b->start && is_namesake(profile, a, b);
}

/* For each function, for free(). Self is the machine function's, as in a report. */
static struct weight *weigh(const struct rs_profile *profile, uint32_t event)
{
    struct weight *weights = calloc(profile->functions.count + 1, sizeof *weights);
    for (size_t i = 0; weights && i < profile->rows.count; i++) {
        const struct rs_profile_row *row = &profile->rows.items[i];
        if (profile->contexts.items[row->context].event != event)
            continue;
        uint32_t own = rs_stack_outside_inlines(profile, row->stack);
        for (uint32_t at = row->stack; at != RS_NONE; at = profile->stacks.items[at].parent) {
            struct weight *weight = &weights[profile->frames.items[profile->stacks.items[at].frame].function];
            weight->self += at == own ? RS_MAX(row->period, 1) : 0;
            weight->total += weight->last_row != i + 1 ? RS_MAX(row->period, 1) : 0;
            weight->last_row = i + 1;
        }
    }
    return weights;
}

static bool is_offered(const struct rs_profile *profile, const struct weight *weights, size_t i)
{
    const struct rs_profile_function *function = &profile->functions.items[i];
    return weights[i].total && function->kind != RS_CODE_MARKER && (function->named || function->size);
}

static bool gather(const struct rs_profile *profile, const struct weight *weights, const char *typed,
                   enum likeness wanted, candidate_list *list)
{
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct rs_profile_function *function = &profile->functions.items[i];
        if (!is_offered(profile, weights, i) || likeness_of(function, typed) != wanted)
            continue;
        size_t known = wanted == CONTAINS ? list->count : 0;
        while (known < list->count && !is_same(profile, list->items[known].function, function))
            known++;
        if (known < list->count)
            list->items[known].weight.total += weights[i].total;
        else if (!rs_vector_push(list, (struct candidate){function, weights[i]}))
            return false;
    }
    return true;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->weight.total != b->weight.total ? RS_COMPARE(b->weight.total, a->weight.total)
                                              : RS_COMPARE(a->function, b->function);
}

static void list_candidates(struct rs_annotation *annotation, const candidate_list *list, bool numbered)
{
    const struct rs_profile *profile = annotation->profile;
    for (size_t i = 0; i < RS_MIN(list->count, MOST_LISTED); i++) {
        const struct rs_profile_function *function = list->items[i].function;
        uint64_t whole = profile->events.items[annotation->options.event].period;
        struct rs_buffer text = {0};
        if (numbered)
            rs_buffer_printf(&text, "%2zu  ", i + 1);
        rs_buffer_printf(&text, "%6s  %s%s  in %s", rs_share_text(list->items[i].weight.total, whole).text,
                         function->name, function->inlined ? " (inlined)" : "",
                         profile->modules.items[function->module].name);
        if (numbered && !function->inlined)
            rs_buffer_printf(&text, " at %#llx", (unsigned long long)function->start);
        if (function->file)
            rs_buffer_printf(&text, ", %s", rs_base_name(function->file));
        if (strcmp(function->name, function->raw_name) != 0)
            rs_buffer_printf(&text, ", as %s", function->raw_name);
        const char *line = rs_annotation_format(annotation, "%s", rs_buffer_string(&text));
        annotation->failed |= text.failed;
        rs_buffer_free(&text);
        annotation->failed |= !rs_vector_push(&annotation->candidates, line);
    }
}

/* An inlined function and its one copy that is not inlined are the same source. */
static bool is_one_source(const struct rs_profile *profile, const candidate_list *list)
{
    if (list->count != 2)
        return list->count == 1;
    const struct rs_profile_function *a = list->items[0].function, *b = list->items[1].function;
    return a->inlined != b->inlined && is_namesake(profile, a, b) && a->file && b->file && !strcmp(a->file, b->file);
}

static int refuse_unknown(struct rs_annotation *annotation, const struct weight *weights, candidate_list *list,
                          struct rs_error *error)
{
    const struct rs_profile *profile = annotation->profile;
    struct rs_suggestion suggestion = {.typed = annotation->options.name};
    if (!gather(profile, weights, suggestion.typed, CONTAINS, list))
        return rs_fail_memory(error);
    for (size_t i = 0; !list->count && i < profile->functions.count; i++) {
        const char *name = profile->functions.items[i].name, *colon = strrchr(name, ':');
        if (is_offered(profile, weights, i)) {
            rs_suggestion_offer(&suggestion, name);
            rs_suggestion_offer(&suggestion, colon ? colon + 1 : name);
        }
    }
    if (suggestion.nearest && !gather(profile, weights, suggestion.nearest, SAME, list))
        return rs_fail_memory(error);
    if (suggestion.nearest && !gather(profile, weights, suggestion.nearest, SHORT_FORM, list))
        return rs_fail_memory(error);
    rs_vector_sort(list, heaviest_first);
    list_candidates(annotation, list, false);
    return rs_fail(error, ENOENT, "no sample is in or under a function called '%.200s'; %s", suggestion.typed,
                   list->count ? "these are like it:" : "'ringside report' lists those that have some");
}

static int find(struct rs_annotation *annotation, const struct weight *weights, candidate_list *list,
                struct rs_error *error)
{
    const struct rs_profile *profile = annotation->profile;
    const struct rs_annotate_options *options = &annotation->options;
    if (!options->name) {
        struct candidate hottest = {0};
        for (size_t i = 0; i < profile->functions.count; i++)
            if (is_offered(profile, weights, i) && weights[i].self > hottest.weight.self)
                hottest = (struct candidate){&profile->functions.items[i], weights[i]};
        if (!hottest.function)
            return rs_fail(error, ENOENT, "no sample fell in a known function");
        return rs_vector_push(list, hottest) ? 0 : rs_fail_memory(error);
    }
    if (!gather(profile, weights, options->name, SAME, list) ||
        (!list->count && !gather(profile, weights, options->name, SHORT_FORM, list)))
        return rs_fail_memory(error);
    if (!list->count)
        return refuse_unknown(annotation, weights, list, error);
    rs_vector_sort(list, heaviest_first);
    if (options->pick && options->pick <= list->count) {
        list->items[0] = list->items[options->pick - 1];
        list->count = 1;
    } else if (options->pick || !is_one_source(profile, list)) {
        list_candidates(annotation, list, true);
        return rs_fail(error, ENOTUNIQ, "'%.200s' fits %zu function%s; choose with --pick N:", options->name,
                       list->count, list->count == 1 ? "" : "s");
    }
    return 0;
}

int rs_annotation_choose(struct rs_annotation *annotation, struct rs_error *error)
{
    const struct rs_profile *profile = annotation->profile;
    struct weight *weights = weigh(profile, annotation->options.event);
    annotation->chosen = calloc(profile->functions.count + 1, sizeof *annotation->chosen);
    candidate_list list = {0};
    int result = weights && annotation->chosen ? find(annotation, weights, &list, error) : rs_fail_memory(error);
    if (annotation->failed)
        result = rs_fail_memory(error);
    for (size_t i = 0; result == 0 && i < list.count; i++) {
        if (!i || !list.items[i].function->inlined)
            annotation->function = list.items[i].function;
        for (size_t function = 0; function < profile->functions.count; function++)
            annotation->chosen[function] |=
                is_same(profile, list.items[i].function, &profile->functions.items[function]);
    }
    rs_vector_free(&list);
    free(weights);
    return result;
}
