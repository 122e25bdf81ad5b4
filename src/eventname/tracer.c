/* SPDX-License-Identifier: MIT */
#include "eventname/tracer.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "base/file.h"
#include "eventname/parser.h"

enum rs_tracer_kind rs_tracer_of(const char *pmu)
{
    static const struct {
        const char *pattern;
        enum rs_tracer_kind tracer;
    } tracers[] = {
        {"intel_pt", RS_TRACER_INTEL_PT}, {"arm_spe*", RS_TRACER_ARM_SPE}, {"intel_bts", RS_TRACER_OTHER},
        {"cs_etm", RS_TRACER_OTHER},      {"hisi_ptt*", RS_TRACER_OTHER},
    };
    for (size_t i = 0; pmu && i < RS_COUNT_OF(tracers); i++)
        if (fnmatch(tracers[i].pattern, pmu, 0) == 0)
            return tracers[i].tracer;
    return RS_TRACER_NONE;
}

/* 0 when the PMU does not state it. */
static uint64_t capability(const struct rs_pmu *pmu, const char *name, int base)
{
    char text[32];
    return rs_file_read_text(text, sizeof text, "%s/caps/%s", pmu->path, name) > 0 ? strtoull(text, NULL, base) : 0;
}

/* 3, or the nearest value below it that has its bit in the capability. */
static uint64_t usual_period(const struct rs_pmu *pmu, const char *name)
{
    uint64_t valid = capability(pmu, name, 16), period = 3;
    while (period && !(valid >> period & 1))
        period--;
    return period;
}

struct term {
    const char *name;
    uint64_t value;
};

static int set_those_known(struct rs_parsed_event *event, const struct term *terms, size_t count,
                           struct rs_error *error)
{
    int result = 0;
    for (size_t i = 0; result == 0 && i < count; i++)
        if (rs_pmu_has_format(event->pmu, terms[i].name))
            result = rs_terms_set_format(event, terms[i].name, terms[i].value, error);
    return result;
}

int rs_tracer_apply_defaults(struct rs_event_parser *parser, struct rs_parsed_event *event)
{
    struct rs_pmu *pmu = event->pmu;
    enum rs_tracer_kind tracer = rs_tracer_of(pmu->name);
    if (tracer != RS_TRACER_INTEL_PT && tracer != RS_TRACER_ARM_SPE)
        return 0;
    int result = rs_pmu_load_details(&parser->pmus, pmu, parser->text.error);
    if (result < 0)
        return result;
    if (tracer == RS_TRACER_ARM_SPE) {
        event->attr.sample_period = capability(pmu, "min_interval", 10);
        return set_those_known(event, &(struct term){"ts_enable", 1}, 1, parser->text.error);
    }
    bool has_mtc = capability(pmu, "mtc", 16);
    const struct term terms[] = {
        {"pt", 1},
        {"branch", 1},
        {"tsc", 1},
        {"mtc", has_mtc},
        {"mtc_period", has_mtc ? usual_period(pmu, "mtc_periods") : 0},
        {"psb_period", has_mtc && capability(pmu, "psb_cyc", 16) ? usual_period(pmu, "psb_periods") : 0},
    };
    return set_those_known(event, terms, RS_COUNT_OF(terms), parser->text.error);
}
