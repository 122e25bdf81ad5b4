/* SPDX-License-Identifier: MIT */
/* The shape of an event list, before any name in it is looked up. */
#ifndef RS_EVENTNAME_SYNTAX_H
#define RS_EVENTNAME_SYNTAX_H

#include "base/arena.h"
#include "base/error.h"

/* One text being parsed. Positions are byte offsets in it. */
struct rs_event_text {
    const char *text;
    size_t at;
    struct rs_arena *scratch; /* holds the syntax */
    struct rs_error *error;   /* never NULL */
};

struct rs_term_syntax {
    struct rs_term_syntax *next;
    const char *name;
    const char *value; /* unquoted; NULL without "=" */
    size_t at, value_at;
};

/* HEAD[/TERMS/[:]MODIFIERS]. What the colons in HEAD mean depends on the names, so they are left in it. */
struct rs_event_syntax {
    struct rs_event_syntax *next;
    const char *whole;
    const char *head;
    const char *term_text; /* NULL without slashes */
    struct rs_term_syntax *terms;
    const char *modifiers; /* "" for none */
    const char *file;      /* what follows a marker's "@", which `whole` leaves out; or NULL */
    size_t at, modifiers_at;
};

/* [NAME]{EVENTS}[:MODIFIERS], or one event with no braces. */
struct rs_group_syntax {
    struct rs_event_syntax *events;
    bool braced;
    const char *name;
    const char *modifiers;
    size_t modifiers_at;
};

/* Reads the next item of the list. 1, or 0 at the end, or a negative errno. */
int rs_syntax_next_group(struct rs_event_text *text, struct rs_group_syntax *group);
/* Reads "a=1,b" up to a slash or the end. */
int rs_syntax_terms(struct rs_event_text *text, struct rs_term_syntax **terms);

/* A copy in the scratch space, or NULL with the error filled. */
char *rs_syntax_copy(struct rs_event_text *text, const char *start, size_t length);

/* Puts the place before the message that the error already has, and returns its negative code. */
int rs_syntax_locate(const struct rs_event_text *text, size_t at);
#define rs_syntax_fail(text, at, code, ...)                                                                            \
    (rs_error_set((text)->error, code, __VA_ARGS__), rs_negative(rs_syntax_locate(text, at)))

#endif
