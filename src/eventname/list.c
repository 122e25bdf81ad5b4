/* SPDX-License-Identifier: MIT */
/* Every name that the parser knows. */
#include <stdio.h>
#include <string.h>

#include "eventname/generic.h"
#include "eventname/parser.h"

struct visitor {
    rs_event_visit_fn *visit;
    void *context;
};

/* An uncore PMU's instances are listed once, under their stem. */
static const char *listed_name(const struct rs_pmus *pmus, const struct rs_pmu *pmu)
{
    bool has_twin = false;
    for (const struct rs_pmu *other = pmus->all.items; other < pmus->all.items + pmus->all.count; other++) {
        if (other == pmu || strcmp(other->stem, pmu->stem) != 0)
            continue;
        if (other < pmu)
            return NULL;
        has_twin = true;
    }
    return has_twin ? pmu->stem : pmu->name;
}

static int list_pmu(const struct rs_pmu *pmu, const char *pmu_name, const struct visitor *visitor)
{
    int result = 0;
    for (size_t i = 0; i < pmu->events.count && result == 0; i++) {
        char name[2 * NAME_MAX + 3];
        struct rs_pmu_event event;
        /* One bad file should not hide the rest; parsing its name tells what is wrong. */
        if (rs_pmu_read_event(pmu, pmu->events.items[i], &event, NULL) < 0)
            continue;
        snprintf(name, sizeof name, "%s/%s/", pmu_name, pmu->events.items[i]);
        struct rs_event_entry entry = {RS_EVENT_PMU, name, pmu->events.items[i], pmu_name, .encoding = event.terms};
        result = visitor->visit(visitor->context, &entry);
    }
    return result;
}

static int list_pmus(struct rs_pmus *pmus, const struct visitor *visitor, struct rs_error *error)
{
    int result = rs_pmus_load(pmus, error);
    for (size_t i = 0; i < pmus->all.count && result == 0; i++) {
        struct rs_pmu *pmu = &pmus->all.items[i];
        const char *name = listed_name(pmus, pmu);
        if (name && (result = rs_pmu_load_details(pmus, pmu, error)) == 0)
            result = list_pmu(pmu, name, visitor);
    }
    return result;
}

static int visit_tracepoint(void *context, const char *name, RS_UNUSED uint64_t id)
{
    const struct visitor *visitor = context;
    return visitor->visit(visitor->context, &(struct rs_event_entry){.kind = RS_EVENT_TRACEPOINT, .name = name});
}

int rs_event_parser_list(struct rs_event_parser *parser, unsigned kinds, rs_event_visit_fn *visit, void *context,
                         struct rs_error *error)
{
    struct visitor visitor = {visit, context};
    int result = rs_generic_list(kinds, visit, context);
    if (result == 0 && kinds & RS_EVENT_PMU)
        result = list_pmus(&parser->pmus, &visitor, error);
    if (result == 0 && kinds & RS_EVENT_VENDOR && parser->options.list_vendor)
        result = parser->options.list_vendor(parser->options.context, visit, context);
    /* Last, so that a user who may not read tracefs still gets the rest. */
    if (result == 0 && kinds & RS_EVENT_TRACEPOINT)
        result = rs_tracefs_walk(&parser->tracefs, "*", "*", visit_tracepoint, &visitor, error);
    return result;
}
