/* SPDX-License-Identifier: MIT */
#include "eventname/syntax.h"

#include <string.h>

#include "eventname/marker.h"

#define BLANKS " \t\r\n"

enum {
    QUOTED_BEFORE = 40,
    QUOTED_LENGTH = 100
};

int rs_syntax_locate(const struct rs_event_text *text, size_t at)
{
    size_t line = at, number = 1;
    while (line > 0 && text->text[line - 1] != '\n')
        line--;
    for (size_t i = 0; i < line; i++)
        number += text->text[i] == '\n';

    size_t end = line + strcspn(text->text + line, "\r\n");
    size_t start = end - line > QUOTED_LENGTH && at - line > QUOTED_BEFORE ? RS_MIN(at - QUOTED_BEFORE, end) : line;
    size_t length = RS_MIN(end - start, (size_t)QUOTED_LENGTH);
    rs_error_prefix(text->error, "column %zu of '%s%.*s%s'", at - line + 1, start > line ? "..." : "", (int)length,
                    text->text + start, start + length < end ? "..." : "");
    if (number > 1)
        rs_error_prefix(text->error, "line %zu", number);
    return -text->error->code;
}

char *rs_syntax_copy(struct rs_event_text *text, const char *start, size_t length)
{
    char *copy = rs_arena_string(text->scratch, start, length);
    if (!copy)
        (void)rs_fail_memory(text->error);
    return copy;
}

static char peek(const struct rs_event_text *text)
{
    return text->text[text->at];
}

static bool take(struct rs_event_text *text, char wanted)
{
    bool found = peek(text) == wanted;
    text->at += found;
    return found;
}

static void skip(struct rs_event_text *text, const char *characters)
{
    text->at += strspn(text->text + text->at, characters);
}

static void skip_until(struct rs_event_text *text, const char *stops)
{
    text->at += strcspn(text->text + text->at, stops);
}

static char *copy_from(struct rs_event_text *text, size_t start)
{
    return rs_syntax_copy(text, text->text + start, text->at - start);
}

static int expected(struct rs_event_text *text, const char *what)
{
    if (!peek(text))
        return rs_syntax_fail(text, text->at, EINVAL, "expected %s before the end", what);
    size_t length = RS_MIN(strcspn(text->text + text->at + 1, BLANKS ",{}/=") + 1, (size_t)QUOTED_BEFORE);
    return rs_syntax_fail(text, text->at, EINVAL, "expected %s, not '%.*s'", what, (int)length, text->text + text->at);
}

static void *new_node(struct rs_event_text *text, size_t size)
{
    void *node = rs_arena_alloc(text->scratch, size);
    if (!node) {
        (void)rs_fail_memory(text->error);
        return NULL;
    }
    return memset(node, 0, size);
}

static int read_value(struct rs_event_text *text, struct rs_term_syntax *term)
{
    skip(text, BLANKS);
    term->value_at = text->at;
    char quote[] = {peek(text), '\0'};
    bool quoted = take(text, '\'') || take(text, '"');
    size_t start = text->at;
    skip_until(text, quoted ? quote : BLANKS ",/");
    if (quoted && !peek(text))
        return rs_syntax_fail(text, term->value_at, EINVAL, "this quote is never closed");
    if (text->at == start)
        return expected(text, "a value");
    term->value = copy_from(text, start);
    text->at += quoted;
    return term->value ? 0 : -ENOMEM;
}

int rs_syntax_terms(struct rs_event_text *text, struct rs_term_syntax **terms)
{
    *terms = NULL;
    skip(text, BLANKS);
    if (!peek(text) || peek(text) == '/')
        return 0;
    do {
        struct rs_term_syntax *term = new_node(text, sizeof *term);
        if (!term)
            return -ENOMEM;
        skip(text, BLANKS);
        term->at = term->value_at = text->at;
        skip_until(text, BLANKS ",/={}'\"");
        if (text->at == term->at)
            return expected(text, "a term");
        if (!(term->name = copy_from(text, term->at)))
            return -ENOMEM;
        skip(text, BLANKS);
        int result = take(text, '=') ? read_value(text, term) : 0;
        if (result < 0)
            return result;
        skip(text, BLANKS);
        *terms = term;
        terms = &term->next;
    } while (take(text, ','));
    return 0;
}

static bool starts_with(const struct rs_event_text *text, const char *prefix)
{
    return strncmp(text->text + text->at, prefix, strlen(prefix)) == 0;
}

/* A slash opens the terms, except in a uprobe's path and before a breakpoint's length. */
static void skip_head(struct rs_event_text *text)
{
    static const char stops[] = BLANKS ",{}/'\"";
    bool is_breakpoint = starts_with(text, "mem:");
    if (starts_with(text, "uprobe:") || starts_with(text, "uretprobe:")) {
        skip_until(text, ":");
        text->at++;
        skip_until(text, ":\r\n");
    }
    skip_until(text, starts_with(text, "sdt_") ? BLANKS ",{}/'\"@" : stops);
    if (is_breakpoint && peek(text) == '/' && text->text[text->at + 1] >= '0' && text->text[text->at + 1] <= '9') {
        text->at++;
        skip_until(text, stops);
    }
}

static int read_modifiers(struct rs_event_text *text, const char **modifiers, size_t *at)
{
    bool promised = take(text, ':');
    *at = text->at;
    skip_until(text, BLANKS ",{}/@");
    if (promised && text->at == *at)
        return expected(text, "a modifier such as u or k");
    *modifiers = copy_from(text, *at);
    return *modifiers ? 0 : -ENOMEM;
}

static int read_slashes(struct rs_event_text *text, struct rs_event_syntax *event)
{
    size_t start = text->at;
    int result = rs_syntax_terms(text, &event->terms);
    if (result < 0)
        return result;
    if (!(event->term_text = copy_from(text, start)))
        return -ENOMEM;
    if (!take(text, '/'))
        return expected(text, "the '/' that closes the terms");
    return read_modifiers(text, &event->modifiers, &event->modifiers_at);
}

static int read_file(struct rs_event_text *text, struct rs_event_syntax *event)
{
    size_t start = text->at;
    skip_until(text, ",{}\r\n");
    while (text->at > start && strchr(BLANKS, text->text[text->at - 1]))
        text->at--;
    if (text->at == start)
        return expected(text, "a file");
    return (event->file = copy_from(text, start)) ? 0 : -ENOMEM;
}

static int read_event(struct rs_event_text *text, struct rs_event_syntax **link)
{
    struct rs_event_syntax *event = *link = new_node(text, sizeof *event);
    if (!event)
        return -ENOMEM;
    event->at = text->at;
    event->modifiers = "";
    skip_head(text);
    if (text->at == event->at)
        return expected(text, "an event");
    if (!(event->head = copy_from(text, event->at)))
        return -ENOMEM;
    int result = take(text, '/') ? read_slashes(text, event) : 0;
    if (result < 0)
        return result;
    if (!(event->whole = copy_from(text, event->at)))
        return -ENOMEM;
    return rs_names_marker(event->head) && take(text, '@') ? read_file(text, event) : 0;
}

static int read_braces(struct rs_event_text *text, struct rs_group_syntax *group)
{
    struct rs_event_syntax **link = &group->events;
    group->braced = true;
    do {
        skip(text, BLANKS);
        if (peek(text) == '{')
            return rs_syntax_fail(text, text->at, EINVAL, "a group cannot hold a group");
        int result = read_event(text, link);
        if (result < 0)
            return result;
        link = &(*link)->next;
        skip(text, BLANKS);
    } while (take(text, ','));
    if (!take(text, '}'))
        return expected(text, "',' or the '}' that closes the group");
    return read_modifiers(text, &group->modifiers, &group->modifiers_at);
}

/* A comma or a line break ends an item. */
static int read_separator(struct rs_event_text *text)
{
    skip(text, " \t\r");
    bool line_ended = peek(text) == '\n';
    skip(text, BLANKS);
    if (take(text, ',')) {
        skip(text, BLANKS);
        return peek(text) ? 0 : expected(text, "an event");
    }
    return line_ended || !peek(text) ? 0 : expected(text, "','");
}

int rs_syntax_next_group(struct rs_event_text *text, struct rs_group_syntax *group)
{
    *group = (struct rs_group_syntax){.modifiers = ""};
    skip(text, BLANKS);
    if (!peek(text))
        return 0;

    size_t start = text->at;
    skip_until(text, BLANKS ",{}/:");
    int result;
    if (peek(text) == '{') {
        if (text->at > start && !(group->name = copy_from(text, start)))
            return -ENOMEM;
        text->at++;
        result = read_braces(text, group);
    } else {
        text->at = start;
        result = read_event(text, &group->events);
    }
    if (result == 0)
        result = read_separator(text);
    return result < 0 ? result : 1;
}
