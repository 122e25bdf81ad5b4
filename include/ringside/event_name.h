/* SPDX-License-Identifier: MIT */
/*
 * perf's event names, turned into attributes.
 *
 *     cycles:u   LLC-load-misses   r1a8   cpu/event=0xa8,umask=1,period=9973/   {cycles,instructions}:u
 *     sched:sched_*   syscalls:sys_enter_read/filter='fd == 0'/   mem:0x601040/8:w
 *     kprobe:do_sys_openat2   uprobe:/usr/bin/bash:readline
 *
 * A parser collects the events of every text that it is given. It reads sysfs and tracefs, and opens no event.
 * One thread at a time may use a parser; separate parsers share nothing.
 */
#ifndef RINGSIDE_EVENT_NAME_H
#define RINGSIDE_EVENT_NAME_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <ringside/error.h>

RS_BEGIN_DECLS

struct rs_event_list;
struct rs_event_parser;

/* What the text chose for one event. A caller applies its own defaults only where the bit is clear. */
enum rs_event_choice {
    RS_CHOSE_LEVELS = 1 << 0,       /* :u :k :h, in attr's exclude_user, exclude_kernel and exclude_hv */
    RS_CHOSE_RATE = 1 << 1,         /* period= or freq=, in attr's freq and sample_period */
    RS_CHOSE_OVERWRITE = 1 << 2,    /* overwrite or no-overwrite, in attr's write_backward */
    RS_CHOSE_INHERIT = 1 << 3,      /* inherit or no-inherit, in attr's inherit */
    RS_CHOSE_TIME = 1 << 4,         /* time=0 or 1, in attr's PERF_SAMPLE_TIME */
    RS_CHOSE_NAME = 1 << 5,         /* name= */
    RS_CHOSE_CPUS = 1 << 6,         /* cpu=, in `cpus` */
    RS_CHOSE_MOST_PRECISE = 1 << 7, /* :P; attr's precise_ip is 3, to be lowered until the event opens */
    RS_CHOSE_SAMPLE_READ = 1 << 8,  /* :S; the leader samples and reads the other members */
    RS_CHOSE_WEAK_GROUP = 1 << 9,   /* :W; open the members apart if they do not fit together */
};

/* One parsed event. It and all that it points to belong to the parser. Later releases add members at the end. */
struct rs_event_spec {
    /* As perf shows it: "cycles:u", "cpu_atom/cycles/", "sched:sched_switch", or the value of name=. */
    const char *name;
    /*
     * What the text says and nothing more, in attr->size bytes: more than this machine's struct if config3 or config4
     * is set.
     */
    const struct perf_event_attr *attr;
    uint32_t choices;       /* enum rs_event_choice */
    uint32_t stack_size;    /* stack-size=, or 0 */
    const char *call_graph; /* "fp", "dwarf", "lbr" or "no", or NULL */
    size_t leader;          /* the position of its group's first event; its own when it is in no group */
    size_t group_size;      /* 1 when it is in no group */
    const char *group_name; /* what came before "{", or NULL */
    const char *filter;     /* for PERF_EVENT_IOC_SET_FILTER, or NULL */
    const char *tracepoint; /* "sched:sched_switch" whatever the event is named, or NULL */
    const char *probe;      /* a uprobe's file or a kprobe's function, which attr's config1 points at; or NULL */
    const char *pmu;        /* its folder in sysfs, or NULL when the kernel picks the PMU */
    const char *cpus;       /* a list such as "0-7,16": the only CPUs to open it on. NULL for any. */
    const char *unit;       /* "Joules", "msec"; "" for a plain count */
    double scale;           /* count * scale is in `unit` */
    bool machine_wide;      /* its PMU (uncore, power) counts for CPUs and cannot follow a task */
    bool snapshot;          /* a reading is a level, not a total to subtract from */
    bool merges;            /* the same event as the last one of this name, on a further instance of its PMU */
};

enum rs_event_kind {
    RS_EVENT_HARDWARE = 1 << 0,
    RS_EVENT_SOFTWARE = 1 << 1,
    RS_EVENT_CACHE = 1 << 2,
    RS_EVENT_PMU = 1 << 3, /* named in a PMU's events/ folder */
    RS_EVENT_TRACEPOINT = 1 << 4,
    RS_EVENT_VENDOR = 1 << 5, /* from the list_vendor hook */
    RS_EVENT_ALL_KINDS = (1 << 6) - 1,
};

/* A name that parses; the machine may still be unable to count it. Lent for one call. */
struct rs_event_entry {
    enum rs_event_kind kind;
    const char *name;
    const char *alias;       /* another spelling, or NULL */
    const char *pmu;         /* or NULL */
    const char *description; /* or NULL */
    const char *encoding;    /* the terms that a PMU's event stands for, or NULL */
};

/* Returns 0 to go on. Any other value ends the listing, which returns it. */
typedef int rs_event_visit_fn(void *context, const struct rs_event_entry *entry);

/* Set `size`, and leave the rest zero for the defaults. The strings are copied; `context` must outlive the parser. */
struct rs_event_parser_options {
    size_t size;
    const char *sysfs;   /* "/sys" */
    const char *tracefs; /* wherever it is mounted; see rs_event_parser_tracefs */
    void *context;       /* for the hooks */
    /*
     * For uprobe:FILE:SYMBOL. Stores the symbol's offset in the file and returns 0, or fills `error` (never NULL) and
     * returns a negative errno. Without it a uprobe takes only a number.
     */
    int (*find_symbol)(void *context, const char *path, const char *symbol, uint64_t *offset, struct rs_error *error);
    /*
     * For a name that neither the kernel nor sysfs knows. Sets attr's type and config words and returns 0, or returns
     * -ENOENT. On a hybrid CPU it is first asked with `pmu` naming each kind of core as sysfs does; otherwise `pmu` is
     * NULL.
     */
    int (*find_vendor)(void *context, const char *pmu, const char *name, struct perf_event_attr *attr);
    /* Visits each name that find_vendor knows. Returns as rs_event_parser_list does. */
    int (*list_vendor)(void *context, rs_event_visit_fn *visit, void *visit_context);
};

/* `options` may be NULL. The caller frees the parser. */
RS_API struct rs_event_parser *rs_event_parser_new(const struct rs_event_parser_options *options,
                                                   struct rs_error *error);
/* Ends the life of every spec and string that it gave. NULL is fine. */
RS_API void rs_event_parser_free(struct rs_event_parser *parser);

/*
 * Adds the events of a comma-separated list, and returns how many: a glob, or a hybrid CPU, makes several of one name.
 * A failure adds none. Its message gives the column and the nearest name; its code is EINVAL for bad syntax, ENOENT
 * for an unknown name, and EACCES when tracefs is closed to this user.
 */
RS_API int rs_event_parser_parse(struct rs_event_parser *parser, const char *text, struct rs_error *error);

/* perf's --filter: adds a copy of `filter`, joined by &&, to each event of the last text that parsed. */
RS_API int rs_event_parser_filter(struct rs_event_parser *parser, const char *filter, struct rs_error *error);

RS_API size_t rs_event_parser_count(const struct rs_event_parser *parser);
/* NULL past the last. A spec stays where it is until the parser is freed. */
RS_API const struct rs_event_spec *rs_event_parser_at(const struct rs_event_parser *parser, size_t position);

/*
 * Adds all of a parser's events to a closed list, or none, with their groups, filters and CPUs, and returns how many.
 * The list keeps copies, so the parser may then be freed. Complete each with rs_event_attr() before opening.
 */
RS_API int rs_event_list_add_parsed(struct rs_event_list *list, const struct rs_event_parser *parser,
                                    struct rs_error *error);
/* The same for one text, such as "{cycles,instructions}:u", with a parser of its own that has no hooks. */
RS_API int rs_event_list_parse(struct rs_event_list *list, const char *text, struct rs_error *error);

/* Visits the names of the given kinds, kind by kind. Returns 0, a negative errno, or what ended the visit. */
RS_API int rs_event_parser_list(struct rs_event_parser *parser, unsigned kinds, rs_event_visit_fn *visit, void *context,
                                struct rs_error *error);

/*
 * The path of tracefs, good in this process until the parser is freed, or NULL. Where it is not mounted and the caller
 * may mount it, the parser holds a mount that is attached nowhere, so the machine's mounts stay as they were.
 */
RS_API const char *rs_event_parser_tracefs(struct rs_event_parser *parser, struct rs_error *error);

/*
 * Writes perf's name for an attribute, such as "cycles:u", "LLC-load-misses", "raw 0x1a8" or "mem:0x1000:w", and
 * returns its length, both as snprintf does. It reads no file, so it suits another machine's events. Any thread.
 */
RS_API int rs_event_attr_name(const struct perf_event_attr *attr, char *name, size_t size);

RS_END_DECLS

#endif
