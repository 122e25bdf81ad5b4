/* SPDX-License-Identifier: MIT */
/* The terms that mean the same for every event: period=, name=, overwrite and so on. */
#include <inttypes.h>
#include <string.h>

#include "base/parse.h"
#include "eventname/parser.h"

int rs_term_number(struct rs_event_parser *parser, const struct rs_term_syntax *term, uint64_t most, uint64_t *value)
{
    *value = 1;
    if (term->value && rs_parse_number(term->value, value, parser->text.error) < 0)
        return rs_negative(rs_syntax_locate(&parser->text, term->value_at));
    if (*value > most)
        return rs_syntax_fail(&parser->text, term->value_at, EINVAL, "%s is at most %" PRIu64, term->name, most);
    return 0;
}

/* What a term's function gets. `number` is set if the term takes one. */
struct use {
    struct rs_event_parser *parser;
    struct rs_parsed_event *event;
    const struct rs_term_syntax *term;
    uint64_t number;
};

static int refuse(const struct use *use, const char *why)
{
    return rs_syntax_fail(&use->parser->text, use->term->value_at, EINVAL, "%s %s", use->term->name, why);
}

static bool switched_on(const struct use *use)
{
    return use->number != (strncmp(use->term->name, "no-", 3) == 0);
}

static int set_rate(const struct use *use)
{
    bool is_frequency = strcmp(use->term->name, "freq") == 0;
    if (use->event->spec.choices & RS_CHOSE_RATE && use->event->attr.freq != is_frequency)
        return refuse(use, "contradicts the earlier term: give a period or a frequency");
    use->event->attr.freq = is_frequency;
    use->event->attr.sample_period = use->number;
    return 0;
}

static int set_overwrite(const struct use *use)
{
    use->event->attr.write_backward = switched_on(use);
    return 0;
}

static int set_inherit(const struct use *use)
{
    use->event->attr.inherit = switched_on(use);
    return 0;
}

static int set_time(const struct use *use)
{
    use->event->attr.sample_type = use->number ? PERF_SAMPLE_TIME : 0;
    return 0;
}

static int set_max_stack(const struct use *use)
{
    use->event->attr.sample_max_stack = (uint16_t)use->number;
    return 0;
}

static int set_stack_size(const struct use *use)
{
    use->event->spec.stack_size = (uint32_t)rs_align_up(use->number, 8);
    return 0;
}

static int set_aux_output(const struct use *use)
{
    use->event->attr.aux_output = use->number;
    return 0;
}

static int set_aux_sample_size(const struct use *use)
{
    use->event->attr.aux_sample_size = (uint32_t)use->number;
    return 0;
}

static int set_name(const struct use *use)
{
    const char *name = rs_parser_keep(use->parser, "%s", use->term->value);
    if (!name)
        return -ENOMEM;
    use->event->spec.name = name;
    return 0;
}

static int set_call_graph(const struct use *use)
{
    static const char *const modes[] = {"fp", "dwarf", "lbr", "no"};
    const char *wanted = strcmp(use->term->value, "none") == 0 ? "no" : use->term->value;
    for (size_t i = 0; i < RS_COUNT_OF(modes); i++) {
        if (strcmp(wanted, modes[i]) == 0) {
            use->event->spec.call_graph = modes[i];
            return 0;
        }
    }
    return refuse(use, "is fp, dwarf, lbr or no");
}

static int add_filter(const struct use *use)
{
    if (rs_parser_add_filter(use->parser, use->event, use->term->value) < 0)
        return rs_syntax_locate(&use->parser->text, use->term->at);
    return 0;
}

static bool is_cpu_range(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    if (digits && text[digits] == '-') {
        text += digits + 1;
        digits = strspn(text, "0123456789");
    }
    return digits && !text[digits];
}

static int add_cpus(const struct use *use)
{
    const char *cpus = use->term->value, *earlier = use->event->spec.cpus;
    if (!is_cpu_range(cpus)) {
        const struct rs_pmu *pmu = rs_pmus_named(&use->parser->pmus, cpus);
        if (!pmu || !pmu->cpus)
            return refuse(use, "is a number, a range such as 0-3, or a PMU that has CPUs of its own");
        cpus = pmu->cpus;
    }
    use->event->spec.cpus = rs_parser_keep(use->parser, "%s%s%s", earlier ? earlier : "", earlier ? "," : "", cpus);
    return use->event->spec.cpus ? 0 : -ENOMEM;
}

#define TEXT 0
#define SWITCH 1

static const struct common_term {
    const char *name;
    uint64_t most; /* or TEXT */
    uint32_t choice;
    int (*apply)(const struct use *use);
} common_terms[] = {
    {"period", INT64_MAX, RS_CHOSE_RATE, set_rate},
    {"freq", INT32_MAX, RS_CHOSE_RATE, set_rate},
    {"overwrite", SWITCH, RS_CHOSE_OVERWRITE, set_overwrite},
    {"no-overwrite", SWITCH, RS_CHOSE_OVERWRITE, set_overwrite},
    {"inherit", SWITCH, RS_CHOSE_INHERIT, set_inherit},
    {"no-inherit", SWITCH, RS_CHOSE_INHERIT, set_inherit},
    {"time", SWITCH, RS_CHOSE_TIME, set_time},
    {"max-stack", UINT16_MAX, 0, set_max_stack},
    {"stack-size", UINT16_MAX - 7, 0, set_stack_size},
    {"aux-output", SWITCH, 0, set_aux_output},
    {"aux-sample-size", UINT32_MAX, 0, set_aux_sample_size},
    {"name", TEXT, RS_CHOSE_NAME, set_name},
    {"call-graph", TEXT, 0, set_call_graph},
    {"filter", TEXT, 0, add_filter},
    {"cpu", TEXT, RS_CHOSE_CPUS, add_cpus},
};

const char *rs_common_term_name(size_t position)
{
    return position < RS_COUNT_OF(common_terms) ? common_terms[position].name : NULL;
}

int rs_common_term_apply(struct rs_event_parser *parser, struct rs_parsed_event *event,
                         const struct rs_term_syntax *term)
{
    for (const struct common_term *known = common_terms; known < common_terms + RS_COUNT_OF(common_terms); known++) {
        if (strcmp(term->name, known->name) != 0)
            continue;
        struct use use = {parser, event, term, 0};
        if (!term->value && known->most != SWITCH)
            return refuse(&use, "needs a value");
        int result = known->most == TEXT ? 0 : rs_term_number(parser, term, known->most, &use.number);
        if (result == 0)
            result = known->apply(&use);
        event->spec.choices |= known->choice;
        return result < 0 ? result : 1;
    }
    return 0;
}
