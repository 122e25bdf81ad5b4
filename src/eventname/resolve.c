/* SPDX-License-Identifier: MIT */
/*
 * Decides what a name means. Each try_ function adds the events of one kind of name and returns 1, or adds nothing and
 * returns 0 when the name is not of its kind.
 */
#include <string.h>

#include "eventname/generic.h"
#include "eventname/parser.h"
#include "eventname/tracer.h"

static int failure(const struct rs_event_parser *parser)
{
    return rs_negative(-parser->text.error->code);
}

static int apply_terms(struct rs_event_parser *parser, struct rs_parsed_event *event,
                       const struct rs_event_syntax *syntax)
{
    int result = rs_terms_apply(parser, event, syntax->terms, false);
    return result < 0 ? result : 1;
}

static struct rs_parsed_event *add_as_typed(struct rs_event_parser *parser, const struct rs_event_syntax *syntax,
                                            struct rs_pmu *pmu)
{
    return rs_parser_add(parser, rs_parser_keep(parser, "%s", syntax->whole), pmu);
}

/* "cycles:u" on one kind of core is "cpu_atom/cycles/u". */
static struct rs_parsed_event *add_qualified(struct rs_event_parser *parser, const struct rs_event_syntax *syntax,
                                             struct rs_pmu *pmu)
{
    const char *name = rs_parser_keep(parser, "%s/%s%s%s/%s", pmu->stem, syntax->head, syntax->terms ? "," : "",
                                      syntax->terms ? syntax->term_text : "", syntax->modifiers);
    return rs_parser_add(parser, name, pmu);
}

/* Instances of an uncore PMU add up; kinds of core stay apart. */
static void relate_instances(struct rs_event_parser *parser, size_t first)
{
    struct rs_parsed_event **events = parser->events.items;
    for (size_t i = first; i < parser->events.count; i++) {
        events[i]->is_one_of_several = parser->events.count - first > 1;
        events[i]->spec.merges = i > first && events[i]->pmu && !events[i]->pmu->is_core &&
                                 strcmp(events[i]->spec.name, events[i - 1]->spec.name) == 0;
    }
}

static struct rs_pmu *next_core(const struct rs_pmus *pmus, size_t *position)
{
    while (*position < pmus->all.count) {
        struct rs_pmu *pmu = &pmus->all.items[(*position)++];
        if (pmu->is_core)
            return pmu;
    }
    return NULL;
}

static int try_generic(struct rs_event_parser *parser, const struct rs_event_syntax *syntax)
{
    struct rs_generic_event generic = {.type = PERF_TYPE_RAW};
    if (!rs_generic_find(syntax->head, &generic) && !rs_generic_raw(syntax->head, &generic.config))
        return 0;
    bool on_cores = generic.type != PERF_TYPE_SOFTWARE, on_each = on_cores && rs_pmus_hybrid(&parser->pmus);
    size_t position = 0;
    struct rs_pmu *pmu = on_cores ? next_core(&parser->pmus, &position) : NULL;
    int result;
    do {
        struct rs_parsed_event *event =
            on_each ? add_qualified(parser, syntax, pmu) : add_as_typed(parser, syntax, pmu);
        if (!event)
            return failure(parser);
        event->is_encoded = generic.type != PERF_TYPE_RAW;
        event->attr.config = generic.config;
        if (event->is_encoded || !on_each)
            event->attr.type = generic.type;
        if (event->is_encoded && on_each)
            event->attr.config |= (uint64_t)event->pmu->type << 32;
        result = apply_terms(parser, event, syntax);
    } while (result > 0 && on_each && (pmu = next_core(&parser->pmus, &position)));
    return result;
}

/* PMU/TERMS/. Of the PMUs that a pattern matches, those that lack the event are left out. */
static int try_pmu(struct rs_event_parser *parser, const struct rs_event_syntax *syntax)
{
    if (!syntax->term_text)
        return 0;
    const struct rs_pmu *exact = rs_pmus_named(&parser->pmus, syntax->head);
    size_t first = parser->events.count;
    int result = 0;
    for (size_t i = 0; i < parser->pmus.all.count && (result == 0 || result == -ENOENT); i++) {
        struct rs_pmu *pmu = &parser->pmus.all.items[i];
        if (exact ? pmu != exact : !rs_pmu_matches(pmu, syntax->head))
            continue;
        /* These take a pointer or an address, which terms must not make up. */
        if (pmu->type == PERF_TYPE_BREAKPOINT || strcmp(pmu->name + 1, "probe") == 0) {
            if (exact)
                return rs_syntax_fail(&parser->text, syntax->at, EINVAL,
                                      "write mem:ADDRESS, kprobe:FUNCTION or uprobe:FILE:FUNCTION");
            continue;
        }
        const char *name = rs_parser_keep(parser, "%s%s", pmu->is_core ? pmu->name : syntax->head,
                                          syntax->whole + strlen(syntax->head));
        struct rs_parsed_event *event = rs_parser_add(parser, name, pmu);
        if (!event)
            return failure(parser);
        result = rs_tracer_apply_defaults(parser, event);
        if (result == 0)
            result = rs_terms_apply(parser, event, syntax->terms, true);
        parser->events.count -= result < 0;
    }
    return (result == 0 || result == -ENOENT) && parser->events.count > first ? 1 : result;
}

/* Whether the PMUs that have the event are of more than one kind, so that their names must say which. */
static int needs_qualifying(struct rs_event_parser *parser, const char *name)
{
    const char *stem = NULL;
    bool mixed = false;
    for (size_t i = 0; i < parser->pmus.all.count; i++) {
        struct rs_pmu *pmu = &parser->pmus.all.items[i];
        int result = rs_pmu_load_details(&parser->pmus, pmu, parser->text.error);
        if (result < 0)
            return result;
        if (rs_pmu_find_event(pmu, name)) {
            mixed |= (stem && strcmp(stem, pmu->stem) != 0) || (pmu->is_core && rs_pmus_hybrid(&parser->pmus));
            stem = pmu->stem;
        }
    }
    return mixed;
}

/* 1, or 0 with the event taken back when its PMU has no such name. */
static int select_on_pmu(struct rs_event_parser *parser, const struct rs_event_syntax *syntax,
                         struct rs_parsed_event *event)
{
    if (!event)
        return failure(parser);
    int result = rs_terms_select(parser, event, syntax->head, syntax->terms);
    if (result < 0)
        return rs_negative(rs_syntax_locate(&parser->text, syntax->at));
    parser->events.count -= result == 0;
    return result ? apply_terms(parser, event, syntax) : 0;
}

/* A name from some PMU's events/ folder, without the PMU. */
static int try_sysfs(struct rs_event_parser *parser, const struct rs_event_syntax *syntax)
{
    int qualify = needs_qualifying(parser, syntax->head), result = RS_MIN(qualify, 0);
    for (size_t i = 0; i < parser->pmus.all.count && result >= 0; i++) {
        struct rs_pmu *pmu = &parser->pmus.all.items[i];
        if (rs_pmu_find_event(pmu, syntax->head))
            result = select_on_pmu(parser, syntax,
                                   qualify ? add_qualified(parser, syntax, pmu) : add_as_typed(parser, syntax, pmu));
    }
    return result;
}

static int try_vendor_on_each_core(struct rs_event_parser *parser, const struct rs_event_syntax *syntax)
{
    size_t first = parser->events.count, position = 0;
    int result = 0;
    for (struct rs_pmu *pmu; result >= 0 && (pmu = next_core(&parser->pmus, &position));)
        result = select_on_pmu(parser, syntax, add_qualified(parser, syntax, pmu));
    return result < 0 ? result : parser->events.count > first;
}

static int try_vendor(struct rs_event_parser *parser, const struct rs_event_syntax *syntax)
{
    if (!parser->options.find_vendor)
        return 0;
    int result = rs_pmus_hybrid(&parser->pmus) ? try_vendor_on_each_core(parser, syntax) : 0;
    if (result != 0)
        return result;
    struct perf_event_attr attr = {.size = sizeof attr};
    if (parser->options.find_vendor(parser->options.context, NULL, syntax->head, &attr) < 0)
        return 0;
    size_t position = 0;
    struct rs_pmu *pmu = rs_pmus_of_type(&parser->pmus, attr.type);
    if (!pmu && attr.type == PERF_TYPE_RAW)
        pmu = next_core(&parser->pmus, &position);
    if (pmu && pmu->is_core && rs_pmus_hybrid(&parser->pmus))
        return 0;
    struct rs_parsed_event *event = add_as_typed(parser, syntax, pmu);
    if (!event)
        return failure(parser);
    event->attr.type = attr.type;
    event->attr.config = attr.config;
    event->attr.config1 = attr.config1;
    event->attr.config2 = attr.config2;
    return apply_terms(parser, event, syntax);
}

struct tracepoint_search {
    struct rs_event_parser *parser;
    const struct rs_event_syntax *syntax;
    bool located; /* the error already says where */
};

static int add_tracepoint(void *context, const char *name, uint64_t id)
{
    struct tracepoint_search *search = context;
    struct rs_event_parser *parser = search->parser;
    const char *suffix = search->syntax->whole + strlen(search->syntax->head);
    struct rs_parsed_event *event = rs_parser_add(parser, rs_parser_keep(parser, "%s%s", name, suffix), NULL);
    if (!event || !(event->spec.tracepoint = rs_parser_keep(parser, "%s", name)))
        return failure(parser);
    event->attr.type = PERF_TYPE_TRACEPOINT;
    event->attr.config = id;
    event->takes_filter = true;
    int result = rs_terms_apply(parser, event, search->syntax->terms, false);
    search->located = result < 0;
    return result;
}

static int try_tracepoint(struct rs_event_parser *parser, const struct rs_event_syntax *syntax)
{
    const char *colon = strchr(syntax->head, ':');
    if (!colon || strchr(colon + 1, ':'))
        return 0;
    const char *system = rs_syntax_copy(&parser->text, syntax->head, (size_t)(colon - syntax->head));
    if (!system)
        return -ENOMEM;
    struct tracepoint_search search = {parser, syntax, false};
    size_t first = parser->events.count;
    int result = rs_tracefs_walk(&parser->tracefs, system, colon + 1, add_tracepoint, &search, parser->text.error);
    if (result < 0 && !search.located)
        rs_syntax_locate(&parser->text, syntax->at);
    return result < 0 ? result : parser->events.count > first;
}

/* One that `perf probe` has defined is used as it is. */
static int try_marker(struct rs_event_parser *parser, const struct rs_event_syntax *syntax)
{
    int result = syntax->file ? 0 : try_tracepoint(parser, syntax);
    return result == 0 || result == -EACCES || result == -EOPNOTSUPP ? rs_resolve_marker(parser, syntax) : result;
}

static int try_each_kind(struct rs_event_parser *parser, const struct rs_event_syntax *syntax)
{
    if (rs_names_marker(syntax->head))
        return try_marker(parser, syntax);
    int result = try_generic(parser, syntax);
    if (result == 0)
        result = try_pmu(parser, syntax);
    if (result == 0)
        result = try_sysfs(parser, syntax);
    if (result == 0)
        result = try_tracepoint(parser, syntax);
    /* Vendors' names have colons too, and must work for users who cannot read tracefs. */
    if (result == 0 || result == -EACCES || result == -EOPNOTSUPP) {
        int vendor = try_vendor(parser, syntax);
        return vendor ? vendor : result;
    }
    return result;
}

/* "cycles:x" and "cycles:u/period=1/" are known events, wrongly modified. 0 for any other name. */
static int refuse_bad_modifiers(struct rs_event_parser *parser, const struct rs_event_syntax *syntax)
{
    const char *colon = strchr(syntax->head, ':');
    if (!colon)
        return 0;
    size_t length = (size_t)(colon - syntax->head), at = syntax->at + length + 1;
    const char *name = rs_syntax_copy(&parser->text, syntax->head, length);
    struct rs_generic_event generic;
    if (!name)
        return -ENOMEM;
    /* A system of tracepoints may be named like a cache or a raw event; their names are longer, or have a '_'. */
    if ((!rs_generic_find(name, &generic) && !rs_generic_raw(name, &generic.config)) || strpbrk(colon, "_*?["))
        return 0;
    if (!colon[1])
        return rs_syntax_fail(&parser->text, at, EINVAL, "expected a modifier such as u or k");
    int result = rs_modifiers_check(&parser->text, colon + 1, at);
    return result < 0 ? result : rs_syntax_fail(&parser->text, at, EINVAL, "modifiers come last, after any /terms/");
}

static int add_named(struct rs_event_parser *parser, struct rs_event_syntax *syntax)
{
    struct rs_event_syntax unsplit = *syntax;
    /* A marker may be named like a list of modifiers. */
    size_t kept = rs_names_marker(syntax->head) ? strcspn(syntax->head, ":") + 1 : 0;
    int result = rs_modifiers_split(&parser->text, syntax, kept);
    if (result == 0)
        result = refuse_bad_modifiers(parser, syntax);
    if (result == 0)
        result = try_each_kind(parser, syntax);
    /* A tracepoint may be named like a list of modifiers. */
    if (result == 0 && syntax->head != unsplit.head) {
        result = try_tracepoint(parser, &unsplit);
        if (result > 0)
            *syntax = unsplit;
        else if (result == -EACCES || result == -EOPNOTSUPP)
            result = 0;
    }
    if (result != 0)
        return result;
    return (syntax->term_text ? rs_unknown_pmu_or_event : rs_unknown_event)(parser, syntax->head, syntax->at);
}

int rs_resolve_event(struct rs_event_parser *parser, struct rs_event_syntax *syntax)
{
    size_t first = parser->events.count;
    int result = rs_resolve_probe(parser, syntax);
    if (result == 0)
        result = add_named(parser, syntax);
    if (result > 0)
        result = rs_modifiers_check(&parser->text, syntax->modifiers, syntax->modifiers_at);
    if (result < 0)
        return result;
    relate_instances(parser, first);
    for (size_t i = first; i < parser->events.count; i++)
        rs_modifiers_apply(parser->events.items[i], syntax->modifiers, true);
    return 0;
}
