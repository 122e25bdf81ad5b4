/* SPDX-License-Identifier: MIT */
/* The terms that choose what a PMU counts: its named events, its formats and whole config words. */
#include <inttypes.h>
#include <string.h>

#include "eventname/generic.h"
#include "eventname/parser.h"

int rs_terms_set_format(struct rs_parsed_event *event, const char *name, uint64_t value, struct rs_error *error)
{
    struct rs_pmu_format format;
    int result = rs_pmu_read_format(event->pmu, name, &format, error);
    if (result < 0)
        return result;
    if (format.word == 0 && event->is_encoded)
        return rs_fail(error, EINVAL, "%s cannot change a generic event; give the PMU's own event number", name);
    uint64_t bits = 0, rest = value;
    for (uint64_t free_bits = format.mask; free_bits; free_bits &= free_bits - 1, rest >>= 1)
        bits |= rest & 1 ? free_bits & -free_bits : 0;
    if (rest)
        return rs_fail(error, EINVAL, "%s has %d bits, so it is at most 0x%" PRIx64, name,
                       __builtin_popcountll(format.mask), UINT64_MAX >> (64 - __builtin_popcountll(format.mask)));
    uint64_t *config = rs_parsed_config(event, format.word);
    *config = (*config & ~format.mask) | bits;
    return 0;
}

/* Which word "config" or "config2" names, or -1. */
static int config_word(const char *name)
{
    if (strncmp(name, "config", 6) != 0)
        return -1;
    if (!name[6])
        return 0;
    return name[6] >= '1' && name[6] < '0' + RS_CONFIG_WORDS && !name[7] ? name[6] - '0' : -1;
}

static bool is_format(const struct rs_parsed_event *event, const struct rs_term_syntax *term)
{
    return event->pmu && rs_pmu_has_format(event->pmu, term->name);
}

/* 1 when applied, 0 when the term is unknown. */
static int apply_term(struct rs_event_parser *parser, struct rs_parsed_event *event, const struct rs_term_syntax *term)
{
    int word = config_word(term->name);
    if (word < 0 && !is_format(event, term))
        return rs_common_term_apply(parser, event, term);

    uint64_t value;
    int result = rs_term_number(parser, term, UINT64_MAX, &value);
    if (result < 0)
        return result;
    if (word < 0 || is_format(event, term)) {
        result = rs_terms_set_format(event, term->name, value, parser->text.error);
        return result < 0 ? rs_negative(rs_syntax_locate(&parser->text, term->at)) : 1;
    }
    /* The words of a probe or a breakpoint hold a pointer or an address. */
    if (event->takes_filter || event->attr.type == PERF_TYPE_BREAKPOINT || (word == 0 && event->is_encoded))
        return rs_syntax_fail(&parser->text, term->at, EINVAL, "the event's name already sets %s", term->name);
    *rs_parsed_config(event, (unsigned)word) = value;
    return 1;
}

static bool has_term(const struct rs_term_syntax *terms, const char *name)
{
    while (terms && strcmp(terms->name, name) != 0)
        terms = terms->next;
    return terms != NULL;
}

/* `given` are the user's terms, which must fill each "term=?". */
static int apply_definition(struct rs_event_parser *parser, struct rs_parsed_event *event,
                            const struct rs_term_syntax *given)
{
    struct rs_term_syntax *terms;
    int result = rs_syntax_terms(&parser->text, &terms);
    for (const struct rs_term_syntax *term = terms; term && result >= 0; term = term->next) {
        if (term->value && strcmp(term->value, "?") == 0) {
            if (!has_term(given, term->name))
                return rs_fail(parser->text.error, EINVAL, "it needs the term %s=VALUE", term->name);
        } else if ((result = apply_term(parser, event, term)) == 0) {
            return rs_fail(parser->text.error, EPROTO, "sysfs defines it with the unknown term %s", term->name);
        }
    }
    return RS_MIN(result, 0);
}

static int select_from_sysfs(struct rs_event_parser *parser, struct rs_parsed_event *event, const char *name,
                             const struct rs_term_syntax *given)
{
    struct rs_pmu_event definition;
    int result = rs_pmu_read_event(event->pmu, name, &definition, parser->text.error);
    if (result < 0)
        return result;
    if (!(event->spec.unit = rs_parser_keep(parser, "%s", definition.unit)))
        return -ENOMEM;
    event->spec.scale = definition.scale;
    event->spec.snapshot = definition.snapshot;

    struct rs_event_text typed = parser->text;
    parser->text.text = definition.terms;
    parser->text.at = 0;
    result = apply_definition(parser, event, given);
    parser->text = typed;
    if (result < 0)
        rs_error_prefix(parser->text.error, "%s/%s/", event->pmu->name, name);
    return result < 0 ? result : 1;
}

static int select_from_vendor(struct rs_event_parser *parser, struct rs_parsed_event *event, const char *name)
{
    struct perf_event_attr attr = {.size = sizeof attr};
    const char *pmu = rs_pmus_hybrid(&parser->pmus) ? event->pmu->name : NULL;
    if (!parser->options.find_vendor || parser->options.find_vendor(parser->options.context, pmu, name, &attr) < 0 ||
        (attr.type != event->pmu->type && attr.type != PERF_TYPE_RAW))
        return 0;
    event->attr.config = attr.config;
    event->attr.config1 = attr.config1;
    event->attr.config2 = attr.config2;
    return 1;
}

int rs_terms_select(struct rs_event_parser *parser, struct rs_parsed_event *event, const char *name,
                    const struct rs_term_syntax *terms)
{
    const struct rs_pmu *pmu = event->pmu;
    struct rs_generic_event generic;
    bool is_generic = rs_generic_find(name, &generic);
    const char *listed = rs_pmu_find_event(pmu, name);
    if (!listed && is_generic && rs_generic_sysfs_name(generic))
        listed = rs_pmu_find_event(pmu, rs_generic_sysfs_name(generic));
    if (listed)
        return select_from_sysfs(parser, event, listed, terms);

    if (is_generic && (generic.type == PERF_TYPE_SOFTWARE ? pmu->type == PERF_TYPE_SOFTWARE : pmu->is_core)) {
        bool names_pmu = pmu->is_core && rs_pmus_hybrid(&parser->pmus);
        event->attr.type = generic.type;
        event->attr.config = generic.config | (names_pmu ? (uint64_t)pmu->type << 32 : 0);
        event->is_encoded = true;
        return 1;
    }
    if (rs_generic_raw(name, rs_parsed_config(event, 0)))
        return 1;
    return pmu->is_core ? select_from_vendor(parser, event, name) : 0;
}

static bool is_common(const char *name)
{
    for (size_t i = 0; rs_common_term_name(i); i++) {
        if (strcmp(name, rs_common_term_name(i)) == 0)
            return true;
    }
    return false;
}

/* The event that a term names: "mem-loads" or "event=mem-loads". NULL for any other term. */
static const char *named_event(const struct rs_parsed_event *event, const struct rs_term_syntax *term)
{
    if (term->value)
        return strcmp(term->name, "event") == 0 && (*term->value < '0' || *term->value > '9') ? term->value : NULL;
    return is_format(event, term) || is_common(term->name) || config_word(term->name) >= 0 ? NULL : term->name;
}

/* The named event comes first, wherever it stands, so that the other terms change it. */
static int select_named(struct rs_event_parser *parser, struct rs_parsed_event *event,
                        const struct rs_term_syntax *terms, const struct rs_term_syntax **selector)
{
    for (const struct rs_term_syntax *term = terms; term; term = term->next) {
        const char *name = named_event(event, term);
        if (!name)
            continue;
        int result = rs_terms_select(parser, event, name, terms);
        if (result < 0)
            return rs_syntax_locate(&parser->text, term->at);
        if (result == 0)
            return rs_unknown_term(parser, event->pmu, &(struct rs_term_syntax){.name = name, .at = term->value_at});
        if (*selector)
            return rs_syntax_fail(&parser->text, term->at, EINVAL, "%s is a second event; give each its own slashes",
                                  name);
        *selector = term;
    }
    return 0;
}

int rs_terms_apply(struct rs_event_parser *parser, struct rs_parsed_event *event, const struct rs_term_syntax *terms,
                   bool names_event)
{
    const struct rs_term_syntax *selector = NULL;
    int result = event->pmu && terms ? rs_pmu_load_details(&parser->pmus, event->pmu, parser->text.error) : 0;
    if (result == 0 && names_event)
        result = select_named(parser, event, terms, &selector);
    /* Whole words before bits, for the same reason. */
    for (int words = 1; words >= 0; words--) {
        for (const struct rs_term_syntax *term = terms; term && result >= 0; term = term->next) {
            if (term != selector && (config_word(term->name) >= 0) == words &&
                (result = apply_term(parser, event, term)) == 0)
                return rs_unknown_term(parser, event->pmu, term);
        }
    }
    return RS_MIN(result, 0);
}
