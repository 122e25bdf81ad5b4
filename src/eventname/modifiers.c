/* SPDX-License-Identifier: MIT */
/* The letters after an event's colon. */
#include <string.h>

#include "eventname/parser.h"

#define LETTERS "ukhGHIpPSDWe"
#define PERF_ONLY_LETTERS "bRX"

enum {
    MOST_PRECISE = 3
};

/* The first letter that is unknown, or given too often. */
static const char *find_fault(const char *modifiers, const char *letters)
{
    for (const char *at = modifiers; *at; at++) {
        size_t earlier = 0;
        for (const char *before = modifiers; before < at; before++)
            earlier += *before == *at;
        if (!strchr(letters, *at) || earlier >= (*at == 'p' ? MOST_PRECISE : 1))
            return at;
    }
    return NULL;
}

static bool are_modifiers(const char *modifiers)
{
    return *modifiers && !find_fault(modifiers, LETTERS PERF_ONLY_LETTERS);
}

int rs_modifiers_check(struct rs_event_text *text, const char *modifiers, size_t at)
{
    const char *fault = find_fault(modifiers, LETTERS);
    if (!fault)
        return 0;
    at += (size_t)(fault - modifiers);
    if (strchr(LETTERS, *fault))
        return rs_syntax_fail(text, at, EINVAL, "the modifier '%c' is given too often", *fault);
    if (strchr(PERF_ONLY_LETTERS, *fault))
        return rs_syntax_fail(text, at, EINVAL, "perf's modifier '%c' is not supported", *fault);
    return rs_syntax_fail(text, at, EINVAL, "unknown modifier '%c'; the modifiers are " LETTERS, *fault);
}

int rs_modifiers_split(struct rs_event_text *text, struct rs_event_syntax *syntax, size_t kept)
{
    const char *colon = strrchr(syntax->head, ':');
    if (!colon || syntax->term_text || !are_modifiers(colon + 1))
        return 0;
    size_t length = (size_t)(colon - syntax->head);
    if (length == 0 || length < kept || colon[-1] == ':')
        return 0;
    syntax->modifiers = colon + 1;
    syntax->modifiers_at = syntax->at + length + 1;
    syntax->head = rs_syntax_copy(text, syntax->head, length);
    return syntax->head ? 0 : -ENOMEM;
}

static void apply_levels(struct rs_parsed_event *event)
{
    struct perf_event_attr *attr = &event->attr;
    if (event->levels & (RS_LEVEL_USER | RS_LEVEL_KERNEL | RS_LEVEL_HYPERVISOR)) {
        attr->exclude_user = !(event->levels & RS_LEVEL_USER);
        attr->exclude_kernel = !(event->levels & RS_LEVEL_KERNEL);
        attr->exclude_hv = !(event->levels & RS_LEVEL_HYPERVISOR);
        event->spec.choices |= RS_CHOSE_LEVELS;
    }
    if (event->levels & (RS_LEVEL_GUEST | RS_LEVEL_HOST)) {
        attr->exclude_guest = !(event->levels & RS_LEVEL_GUEST);
        attr->exclude_host = !(event->levels & RS_LEVEL_HOST);
    }
}

void rs_modifiers_apply(struct rs_parsed_event *event, const char *modifiers, bool may_pin)
{
    struct perf_event_attr *attr = &event->attr;
    for (; *modifiers; modifiers++) {
        switch (*modifiers) {
        case 'u':
            event->levels |= RS_LEVEL_USER;
            break;
        case 'k':
            event->levels |= RS_LEVEL_KERNEL;
            break;
        case 'h':
            event->levels |= RS_LEVEL_HYPERVISOR;
            break;
        case 'G':
            event->levels |= RS_LEVEL_GUEST;
            break;
        case 'H':
            event->levels |= RS_LEVEL_HOST;
            break;
        case 'I':
            attr->exclude_idle = 1;
            break;
        case 'p':
            attr->precise_ip += attr->precise_ip < MOST_PRECISE;
            break;
        case 'P':
            attr->precise_ip = MOST_PRECISE;
            event->spec.choices |= RS_CHOSE_MOST_PRECISE;
            break;
        case 'S':
            event->spec.choices |= RS_CHOSE_SAMPLE_READ;
            break;
        case 'W':
            event->spec.choices |= RS_CHOSE_WEAK_GROUP;
            break;
        case 'D':
            attr->pinned |= may_pin;
            break;
        case 'e':
            attr->exclusive |= may_pin;
            break;
        default:
            break;
        }
    }
    apply_levels(event);
}
