/* SPDX-License-Identifier: MIT */
/* sdt_PROVIDER:NAME[/TERMS/][@FILE] */
#include "eventname/parser.h"

struct adding {
    struct rs_event_parser *parser;
    const struct rs_event_syntax *syntax;
    bool located; /* the error already says where */
};

static int add_event(void *context, const struct rs_marker_event *marker)
{
    struct adding *adding = context;
    struct rs_event_parser *parser = adding->parser;
    const char *suffix = adding->syntax->whole + strlen(adding->syntax->head);
    struct rs_parsed_event *event = rs_parser_add(parser, rs_parser_keep(parser, "%s%s", marker->name, suffix), NULL);
    if (!event || (!marker->address && !(event->spec.tracepoint = rs_parser_keep(parser, "%s", marker->name))))
        return rs_negative(-parser->text.error->code);
    if (marker->address) {
        rs_parsed_break_at(event, marker->address);
        /* In another program the address means something else. */
        event->attr.remove_on_exec = 1;
    } else {
        event->attr.type = PERF_TYPE_TRACEPOINT;
        event->attr.config = marker->tracepoint;
        event->takes_filter = true;
    }
    event->spec.merges = marker->site > 0;
    int result = rs_terms_apply(parser, event, adding->syntax->terms, false);
    adding->located = result < 0;
    return RS_MIN(result, 0);
}

/* Whether the term was there. */
static bool take_term(struct rs_event_syntax *syntax, const char *name)
{
    for (struct rs_term_syntax **link = &syntax->terms; *link; link = &(*link)->next) {
        if (strcmp((*link)->name, name) == 0 && !(*link)->value) {
            *link = (*link)->next;
            return true;
        }
    }
    return false;
}

int rs_resolve_marker(struct rs_event_parser *parser, const struct rs_event_syntax *syntax)
{
    if (!parser->markers)
        return rs_syntax_fail(&parser->text, syntax->at, ENOENT, "this program reads no USDT markers");
    struct rs_event_syntax rest = *syntax;
    struct adding adding = {parser, &rest};
    struct rs_marker_request request = {syntax->head, syntax->file, .add = add_event, .context = &adding};
    request.no_arguments = take_term(&rest, "no-args");
    request.no_text = take_term(&rest, "no-text");
    int result = parser->markers->find(parser->markers, &request, parser->text.error);
    if (result < 0 && !adding.located)
        rs_syntax_locate(&parser->text, syntax->at);
    return result < 0 ? result : 1;
}
