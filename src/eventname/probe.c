/* SPDX-License-Identifier: MIT */
/* Events at an address: breakpoints, kprobes and uprobes. */
#include <linux/hw_breakpoint.h>
#include <string.h>

#include "base/parse.h"
#include "eventname/parser.h"

#ifdef __aarch64__
#define INSTRUCTION_BREAKPOINT_LENGTH HW_BREAKPOINT_LEN_4
#else
#define INSTRUCTION_BREAKPOINT_LENGTH sizeof(long)
#endif

/* A head, cut into pieces in place. */
struct place {
    struct rs_event_parser *parser;
    const struct rs_event_syntax *syntax;
    char *copy;
};

static size_t position(const struct place *place, const char *piece)
{
    return place->syntax->at + (size_t)(piece - place->copy);
}

#define refuse(place, piece, ...) rs_syntax_fail(&(place)->parser->text, position(place, piece), EINVAL, __VA_ARGS__)

/* Ends `piece` at `separator`, and returns what followed it; NULL when there is none. */
static char *cut(char *piece, char separator)
{
    char *found = strchr(piece, separator);
    if (found)
        *found++ = '\0';
    return found;
}

static int read_number(const struct place *place, const char *piece, uint64_t *value)
{
    if (rs_parse_number(piece, value, place->parser->text.error) < 0)
        return rs_negative(rs_syntax_locate(&place->parser->text, position(place, piece)));
    return 0;
}

static int read_access(const struct place *place, const char *access, uint32_t *type)
{
    *type = 0;
    for (const char *at = access; *at || at == access; at++) {
        uint32_t bit = *at == 'r' ? HW_BREAKPOINT_R : *at == 'w' ? HW_BREAKPOINT_W : *at == 'x' ? HW_BREAKPOINT_X : 0;
        if (!bit || *type & bit || (*type && (*type | bit) & HW_BREAKPOINT_X))
            return refuse(place, at, "a breakpoint's access is r, w, rw or x");
        *type |= bit;
    }
    return 0;
}

/* The kernel would say only EINVAL. Other architectures have looser rules, which are left to it. */
static bool fits_a_register(RS_UNUSED uint64_t address, RS_UNUSED uint64_t length)
{
#if defined(__x86_64__) || defined(__i386__)
    return address % length == 0;
#else
    return true;
#endif
}

/* ADDRESS[/LENGTH][:ACCESS] */
static int fill_breakpoint(const struct place *place, char *text, struct rs_parsed_event *event)
{
    const char *access = cut(text, ':'), *length_text = cut(text, '/');
    uint64_t address = 0, length = 0;
    uint32_t type = HW_BREAKPOINT_RW;
    int result = read_number(place, text, &address);
    if (result == 0 && length_text && (result = read_number(place, length_text, &length)) == 0 && !length)
        result = refuse(place, length_text, "a breakpoint covers at least one byte");
    if (result == 0 && access)
        result = read_access(place, access, &type);
    if (result == 0 && type != HW_BREAKPOINT_X && !fits_a_register(address, length ? length : HW_BREAKPOINT_LEN_4))
        result = refuse(place, text, "the watched bytes must be aligned; give a smaller length, as in mem:ADDRESS/1");
    event->attr.type = PERF_TYPE_BREAKPOINT;
    event->attr.bp_type = type;
    event->attr.bp_addr = address;
    event->attr.bp_len = length                    ? length
                         : type == HW_BREAKPOINT_X ? INSTRUCTION_BREAKPOINT_LENGTH
                                                   : HW_BREAKPOINT_LEN_4;
    return result;
}

void rs_parsed_break_at(struct rs_parsed_event *event, uint64_t address)
{
    event->attr.type = PERF_TYPE_BREAKPOINT;
    event->attr.bp_type = HW_BREAKPOINT_X;
    event->attr.bp_addr = address;
    event->attr.bp_len = INSTRUCTION_BREAKPOINT_LENGTH;
    event->attr.exclude_kernel = event->attr.exclude_hv = 1;
    event->spec.choices |= RS_CHOSE_LEVELS;
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

/* SYMBOL[+OFFSET] or a number, for which *symbol becomes NULL. */
static int read_location(const struct place *place, char *text, const char **symbol, uint64_t *offset)
{
    *symbol = is_digit(*text) ? NULL : text;
    *offset = 0;
    if (!*symbol)
        return read_number(place, text, offset);
    if (!*text || *text == '+')
        return refuse(place, text, "expected a function's name or a number");
    char *plus = strrchr(text, '+');
    if (!plus || !is_digit(plus[1]))
        return 0;
    *plus = '\0';
    return read_number(place, plus + 1, offset);
}

static int keep_probe(struct rs_event_parser *parser, struct rs_parsed_event *event, const char *probe)
{
    event->spec.probe = rs_parser_keep(parser, "%s", probe);
    event->attr.config1 = (uintptr_t)event->spec.probe;
    return event->spec.probe ? 0 : -ENOMEM;
}

static int fill_kprobe(const struct place *place, char *text, struct rs_parsed_event *event)
{
    const char *symbol;
    int result = read_location(place, text, &symbol, rs_parsed_config(event, 2));
    if (result < 0 || !symbol)
        return result;
    return keep_probe(place->parser, event, symbol);
}

/* FILE:LOCATION */
static int fill_uprobe(const struct place *place, char *file, struct rs_parsed_event *event)
{
    struct rs_event_parser *parser = place->parser;
    struct rs_error *error = parser->text.error;
    char *location = cut(file, ':'), path[PATH_MAX];
    if (!location || !*file)
        return refuse(place, file, "a uprobe is written uprobe:FILE:FUNCTION");
    const char *symbol;
    uint64_t offset, start = 0;
    int result = read_location(place, location, &symbol, &offset);
    if (result < 0)
        return result;
    /* The kernel looks the path up again when the event opens, perhaps from another working directory. */
    if (!realpath(file, path)) {
        (void)rs_fail_errno(error, "cannot find %s", file);
        return rs_syntax_locate(&parser->text, position(place, file));
    }
    if (symbol && !parser->options.find_symbol)
        return refuse(place, location, "this program reads no symbols; give the offset in the file as a number");
    if (symbol && (result = parser->options.find_symbol(parser->options.context, path, symbol, &start, error)) < 0) {
        error->code = -result;
        return rs_syntax_locate(&parser->text, position(place, location));
    }
    event->attr.probe_offset = start + offset;
    return keep_probe(parser, event, path);
}

static int fill_uretprobe(const struct place *place, char *file, struct rs_parsed_event *event)
{
    struct rs_event_parser *parser = place->parser;
    int result = fill_uprobe(place, file, event);
    if (result == 0 && parser->check_return_probe &&
        parser->check_return_probe(event->spec.probe, event->attr.probe_offset, parser->text.error) < 0)
        return rs_syntax_locate(&parser->text, place->syntax->at);
    return result;
}

static const struct kind {
    const char *prefix, *pmu;
    bool at_return;
    int (*fill)(const struct place *place, char *text, struct rs_parsed_event *event);
} kinds[] = {
    {"mem:", NULL, false, fill_breakpoint},         {"kprobe:", "kprobe", false, fill_kprobe},
    {"kretprobe:", "kprobe", true, fill_kprobe},    {"uprobe:", "uprobe", false, fill_uprobe},
    {"uretprobe:", "uprobe", true, fill_uretprobe},
};

static int add_probe(struct rs_event_parser *parser, struct rs_event_syntax *syntax, const struct kind *kind)
{
    struct rs_event_text *text = &parser->text;
    struct rs_pmu *pmu = kind->pmu ? rs_pmus_named(&parser->pmus, kind->pmu) : NULL;
    if (kind->pmu && !pmu)
        return rs_syntax_fail(text, syntax->at, EOPNOTSUPP,
                              "this kernel has no %s PMU; it needs Linux 4.17 and CONFIG_%cPROBE_EVENTS", kind->pmu,
                              kind->fill == fill_kprobe ? 'K' : 'U');
    /* A function may be named like a list of modifiers. */
    size_t start = strlen(kind->prefix);
    size_t kept = kind->fill != fill_kprobe && pmu ? start + strcspn(syntax->head + start, ":") + 1 : start;
    if (rs_modifiers_split(text, syntax, kept) < 0)
        return -ENOMEM;

    struct place place = {parser, syntax, rs_syntax_copy(text, syntax->head, strlen(syntax->head))};
    struct rs_parsed_event *event = rs_parser_add(parser, rs_parser_keep(parser, "%s", syntax->whole), pmu);
    if (!place.copy || !event)
        return -text->error->code;
    event->takes_filter = pmu != NULL;
    int result = kind->fill(&place, place.copy + start, event);
    if (result == 0 && kind->at_return)
        result = rs_terms_set_format(event, "retprobe", 1, text->error);
    return result < 0 ? result : rs_terms_apply(parser, event, syntax->terms, false);
}

int rs_resolve_probe(struct rs_event_parser *parser, struct rs_event_syntax *syntax)
{
    for (size_t i = 0; i < RS_COUNT_OF(kinds); i++) {
        if (strncmp(syntax->head, kinds[i].prefix, strlen(kinds[i].prefix)) == 0) {
            int result = add_probe(parser, syntax, &kinds[i]);
            return result < 0 ? result : 1;
        }
    }
    return 0;
}
