/* SPDX-License-Identifier: MIT */
/* The messages for names that mean nothing, with the nearest name that does. */
#include <stdio.h>
#include <string.h>

#include "base/parse.h"
#include "eventname/generic.h"
#include "eventname/parser.h"

struct search {
    struct rs_suggestion suggestion;
    char nearest[160];
};

/* Compares with `spelling`, and remembers `name`. */
static void offer(struct search *search, const char *spelling, const char *name)
{
    if (rs_suggestion_offer(&search->suggestion, spelling))
        snprintf(search->nearest, sizeof search->nearest, "%s", name);
}

static int offer_entry(void *context, const struct rs_event_entry *entry)
{
    offer(context, entry->name, entry->name);
    if (entry->alias)
        offer(context, entry->alias, entry->alias);
    /* People often leave out a tracepoint's system, or guess it wrongly. */
    if (entry->kind == RS_EVENT_TRACEPOINT) {
        struct search *search = context;
        const char *typed = search->suggestion.typed, *colon = strchr(typed, ':');
        const char *event = strchr(entry->name, ':') + 1;
        if (strcmp(colon ? colon + 1 : typed, event) == 0)
            offer(search, typed, entry->name);
    }
    return 0;
}

static int refuse(struct rs_event_parser *parser, const struct search *search, size_t at, const char *what)
{
    const char *typed = search->suggestion.typed;
    if (*search->nearest)
        return rs_syntax_fail(&parser->text, at, ENOENT, "%s '%.100s'; did you mean '%s'?", what, typed,
                              search->nearest);
    return rs_syntax_fail(&parser->text, at, ENOENT, "%s '%.100s'", what, typed);
}

static void offer_events(struct rs_event_parser *parser, struct search *search)
{
    /* A listing that fails part of the way has still made its offers. */
    (void)rs_event_parser_list(parser, RS_EVENT_ALL_KINDS, offer_entry, search, NULL);
}

int rs_unknown_event(struct rs_event_parser *parser, const char *name, size_t at)
{
    struct search search = {.suggestion.typed = name};
    if (strpbrk(name, "*?["))
        return refuse(parser, &search, at, "no tracepoint matches");
    offer_events(parser, &search);
    return refuse(parser, &search, at, "unknown event");
}

int rs_unknown_pmu_or_event(struct rs_event_parser *parser, const char *name, size_t at)
{
    if (strchr(name, ':'))
        return rs_unknown_event(parser, name, at);
    if (strcmp(name, "cpu") == 0 && parser->pmus.core_count == 0)
        return rs_syntax_fail(&parser->text, at, ENOENT, "this machine has no hardware counters, and so no PMU 'cpu'");
    struct search search = {.suggestion.typed = name};
    for (size_t i = 0; i < parser->pmus.all.count; i++) {
        const struct rs_pmu *pmu = &parser->pmus.all.items[i];
        offer(&search, strcmp(name, "cpu") == 0 && pmu->is_core ? name : pmu->stem, pmu->stem);
    }
    offer_events(parser, &search);
    return refuse(parser, &search, at, "unknown PMU or event");
}

int rs_unknown_term(struct rs_event_parser *parser, const struct rs_pmu *pmu, const struct rs_term_syntax *term)
{
    static const char *const perf_only[] = {"percore", "branch_type", "nr", "aux-action", "metric-id", "ratio-to-prev"};
    for (size_t i = 0; i < RS_COUNT_OF(perf_only); i++) {
        if (strcmp(term->name, perf_only[i]) == 0)
            return rs_syntax_fail(&parser->text, term->at, EINVAL, "perf's term '%s' is not supported", term->name);
    }
    struct search search = {.suggestion.typed = term->name};
    for (size_t i = 0; pmu && i < pmu->formats.count; i++)
        offer(&search, pmu->formats.items[i], pmu->formats.items[i]);
    for (size_t i = 0; pmu && !term->value && i < pmu->events.count; i++)
        offer(&search, pmu->events.items[i], pmu->events.items[i]);
    for (size_t i = 0; rs_common_term_name(i); i++)
        offer(&search, rs_common_term_name(i), rs_common_term_name(i));
    offer(&search, "config", "config");
    if (pmu && pmu->is_core && !term->value)
        (void)rs_event_parser_list(parser, RS_EVENT_HARDWARE | RS_EVENT_CACHE | RS_EVENT_VENDOR, offer_entry, &search,
                                   NULL);

    char what[NAME_MAX + 32] = "unknown term";
    if (pmu)
        snprintf(what, sizeof what, "%s has no term%s", pmu->name, term->value ? "" : " or event");
    return refuse(parser, &search, term->at, what);
}
