/* SPDX-License-Identifier: MIT */
/* What the stages of the parser share: syntax.c reads the shape, resolve.c the names, then terms and modifiers. */
#ifndef RS_EVENTNAME_PARSER_H
#define RS_EVENTNAME_PARSER_H

#include <ringside/event_name.h>

#include "eventname/marker.h"
#include "eventname/pmu.h"
#include "eventname/syntax.h"
#include "eventname/tracefs.h"

enum {
    RS_MOST_PARSED_EVENTS = 32768,
    RS_LONGEST_EVENT_TEXT = 256 * 1024,
    /* config3 is at 128 and config4 at 136, past the end of older headers' struct. */
    RS_CONFIG3_OFFSET = 128,
    RS_PARSED_ATTR_SIZE = 144
};

enum rs_level {
    RS_LEVEL_USER = 1,
    RS_LEVEL_KERNEL = 2,
    RS_LEVEL_HYPERVISOR = 4,
    RS_LEVEL_GUEST = 8,
    RS_LEVEL_HOST = 16
};

struct rs_parsed_event {
    struct rs_event_spec spec;
    union {
        struct perf_event_attr attr;
        uint64_t attr_words[RS_PARSED_ATTR_SIZE / 8];
    };
    struct rs_pmu *pmu;     /* or NULL */
    unsigned levels;        /* enum rs_level: its own modifiers and its group's add up */
    bool is_encoded;        /* its config is a number of the kernel's, not bits for the PMU */
    bool is_one_of_several; /* its name also stands for events on other PMUs */
    bool takes_filter;
};

struct rs_event_parser {
    struct rs_event_parser_options options;
    struct rs_pmus pmus;
    struct rs_tracefs tracefs;
    struct rs_marker_source *markers; /* owned; or NULL */
    /* Fails if a uretprobe at this offset would harm the program. May be NULL. */
    int (*check_return_probe)(const char *path, uint64_t offset, struct rs_error *error);
    RS_VECTOR(struct rs_parsed_event *) events;
    size_t last_text_start;
    struct rs_arena arena, scratch;
    struct rs_event_text text; /* during a parse */
};

/* These two return NULL with the text's error filled. */
struct rs_parsed_event *rs_parser_add(struct rs_event_parser *parser, const char *name, struct rs_pmu *pmu);
const char *rs_parser_keep(struct rs_event_parser *parser, const char *format, ...) RS_PRINTF(2, 3);
int rs_parser_add_filter(struct rs_event_parser *parser, struct rs_parsed_event *event, const char *filter);

/* Adds the events that one name stands for. */
int rs_resolve_event(struct rs_event_parser *parser, struct rs_event_syntax *syntax);

/* For heads that begin "mem:", or with a kind of probe. 1 when the event was added, 0 for any other head. */
int rs_resolve_probe(struct rs_event_parser *parser, struct rs_event_syntax *syntax);

/* Makes the event a breakpoint on a user's instruction. */
void rs_parsed_break_at(struct rs_parsed_event *event, uint64_t address);
/* For a head that names a marker. 1 when its events were added. */
int rs_resolve_marker(struct rs_event_parser *parser, const struct rs_event_syntax *syntax);

/* Applies /terms/. If `names_event`, one of them may be the name of an event of the PMU. */
int rs_terms_apply(struct rs_event_parser *parser, struct rs_parsed_event *event, const struct rs_term_syntax *terms,
                   bool names_event);
/* Makes `event` its PMU's event `name`: from sysfs, generic, raw or the vendor's. 1, or 0 when it has none. */
int rs_terms_select(struct rs_event_parser *parser, struct rs_parsed_event *event, const char *name,
                    const struct rs_term_syntax *terms);
int rs_terms_set_format(struct rs_parsed_event *event, const char *name, uint64_t value, struct rs_error *error);
uint64_t *rs_parsed_config(struct rs_parsed_event *event, unsigned word);

/* The terms that mean the same for every event. 1 when applied, 0 when `term` is not one of them. */
int rs_common_term_apply(struct rs_event_parser *parser, struct rs_parsed_event *event,
                         const struct rs_term_syntax *term);
/* NULL past the last. */
const char *rs_common_term_name(size_t position);
/* A term with no value is 1. */
int rs_term_number(struct rs_event_parser *parser, const struct rs_term_syntax *term, uint64_t most, uint64_t *value);

int rs_modifiers_check(struct rs_event_text *text, const char *modifiers, size_t at);
/* Only a group's leader can be pinned or exclusive. */
void rs_modifiers_apply(struct rs_parsed_event *event, const char *modifiers, bool may_pin);
/* Moves a valid ":MODIFIERS" from the end of the head, unless the colon is among its first `kept` bytes. */
int rs_modifiers_split(struct rs_event_text *text, struct rs_event_syntax *syntax, size_t kept);

/* Each fails with ENOENT at the position `at`, and names the nearest of what there is. */
int rs_unknown_event(struct rs_event_parser *parser, const char *name, size_t at);
int rs_unknown_pmu_or_event(struct rs_event_parser *parser, const char *name, size_t at);
int rs_unknown_term(struct rs_event_parser *parser, const struct rs_pmu *pmu, const struct rs_term_syntax *term);

/* Appends the one event that `text` stands for, and gives it. Several are refused with E2BIG, but stay appended. */
const struct rs_event_spec *rs_event_parser_parse_one(struct rs_event_parser *parser, const char *text,
                                                      struct rs_error *error);

#endif
