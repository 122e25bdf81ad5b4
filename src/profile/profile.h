/* SPDX-License-Identifier: MIT */
/*
 * A recording, added up and named: plain data for the outputs to read, from any number of threads. Members refer to
 * each other by index, and RS_NONE is "none". Strings are never NULL unless said, may hold any byte but NUL, and live
 * as long as the profile. No order depends on the number of threads. Rows and stacks are mostly depth first, so
 * neighbours share their callers; the rest is in order of first appearance.
 */
#ifndef RS_PROFILE_PROFILE_H
#define RS_PROFILE_PROFILE_H

#include <string.h>

#include "base/error.h"
#include "base/string_table.h"
#include "base/vector.h"

#define RS_STEAL_FRAME "[steal]"
#define RS_PROBE_FRAME "[probe]"

struct rs_analyser;
struct rs_filter_options;
struct rs_header;
struct rs_label_sets;
struct rs_object;
struct rs_symbolizer;

enum rs_event_role {
    RS_ROLE_MEASURE,   /* an ordinary event */
    RS_ROLE_SIDE_BAND, /* a dummy event, which only carries other records */
    RS_ROLE_WAIT,      /* gives each wait its stack; shown through wall time */
    RS_ROLE_WAKE,      /* names the waker of each wait; shown through wall time */
    RS_ROLE_TIMING,    /* of --syscalls or --calls; shown by `ringside latency` */
    RS_ROLE_PART,      /* for one kind of core; its samples are those of its `whole` */
    RS_ROLE_WALL,      /* made by the analysis: its period is nanoseconds on and off the CPU */
};

/* What an event's rows add up. */
enum rs_weighing {
    RS_WEIGHING_PERIOD,
    RS_WEIGHING_BRANCHES, /* each is a sample and a period of 1, but `all_samples` still counts the recorded ones */
    RS_WEIGHING_WEIGHT,   /* the period is a sample's weight, mostly the cycles that a load took */
};

struct rs_profile_event {
    const char *name;
    enum rs_event_role role;
    uint32_t whole;           /* the first event that counts the same on any kind of core; mostly its own index */
    bool period_is_time;      /* the period is nanoseconds */
    bool period_varies;       /* so a count of its samples says little: a thread's first ones have tiny periods */
    bool has_stacks;          /* some sample had a call chain */
    uint64_t samples, period; /* what the filter kept */
    uint64_t all_samples, all_period; /* before the filter */
    double all_period_squares;
    uint64_t lost;
    bool period_is_bytes;
    enum rs_weighing weighing;
};

/*
 * The period of the sample that a typical unit of the cost is in. Unlike the mean, it is not dragged down by many tiny
 * periods.
 */
static inline double rs_event_typical_period(const struct rs_profile_event *event)
{
    return event->all_period ? event->all_period_squares / (double)event->all_period : 0;
}

/* A period as a number of samples, on the scale at which all of the event's add up to their true number. */
static inline double rs_event_weigh(const struct rs_profile_event *event, uint64_t period)
{
    return event->period ? (double)period / (double)event->period * (double)event->samples : 0;
}

/* Adds the totals of `part` to those of `sum`. */
void rs_event_add(struct rs_profile_event *sum, const struct rs_profile_event *part);

/* Whether a user means this event by `name`, which may leave out its modifiers and its kind of core. */
bool rs_event_is_named(const struct rs_profile_event *event, const char *name);

/* One thread under one name: a thread that is renamed, or calls exec, appears once for each name. */
struct rs_profile_thread {
    int32_t pid, tid;
    const char *comm, *process;
    /* The kernel uses ids again: how many other threads of the profile had this tid before, and processes this pid. */
    uint32_t generation, process_generation;
};

/* Equal for one thread under all its names, and for no other. */
static inline uint64_t rs_thread_key(const struct rs_profile_thread *thread)
{
    return (uint64_t)thread->generation << 32 | (uint32_t)thread->tid;
}

static inline uint64_t rs_process_key(const struct rs_profile_thread *thread)
{
    return (uint64_t)thread->process_generation << 32 | (uint32_t)thread->pid;
}

enum rs_code_kind {
    RS_CODE_PROGRAM,
    RS_CODE_LIBRARY,
    RS_CODE_KERNEL,
    RS_CODE_JIT,
    RS_CODE_UNKNOWN, /* in no known mapping */
    RS_CODE_MARKER,  /* no code at all: [truncated], [blocked], [runnable], [unsampled], [steal] */
};

struct rs_profile_module {
    const char *name; /* perf's short name: "libc.so.6", "[kernel.kallsyms]", "[unknown]" */
    const char *path;
    enum rs_code_kind kind;
    struct rs_object *object; /* for the build id, code bytes and why names are missing; NULL for unknown and markers */
    uint64_t start, end, offset; /* the first mapping in which it was seen */
    uint64_t samples;            /* of measured events, that fell in it */
    uint64_t unnamed_samples;    /* those of them with no symbol */
    uint64_t unnamed_addresses;  /* distinct addresses with no symbol, callers included */
};

/* Two functions may share a name (overloads, statics, inlined copies); merge by name where a format needs that. */
struct rs_profile_function {
    const char *name;     /* demangled; without a symbol, as `group_unnamed` says */
    const char *raw_name; /* as in the symbol table */
    const char *file;     /* of the first of its frames; NULL when unknown */
    uint32_t module;
    enum rs_code_kind kind;
    bool named;
    bool inlined;         /* these frames were inlined into their parent */
    bool is_parent;       /* it matches the filter's `parent` */
    uint64_t start, size; /* as an offset in the module's object; 0 for an inlined function */
};

/* With RS_DETAIL_FUNCTIONS frame N is function N, and the other members are 0. */
struct rs_profile_frame {
    uint32_t function;
    uint32_t line;    /* 0 when unknown */
    const char *file; /* NULL when unknown */
    uint64_t offset;  /* in the module's object, within the call for a caller; the address, in no known mapping */
};

/*
 * A node of the prefix tree of all stacks, whose parent is its caller and has a lower index. A stack's own frame is
 * where its samples fell. An address with inline frames gives a node for each, below the function that holds them. A
 * stack that was cut short has a [truncated] frame at its root.
 */
struct rs_profile_stack {
    uint32_t parent, frame;
};

enum rs_thread_state {
    RS_STATE_RUNNING,
    RS_STATE_BLOCKED,
    RS_STATE_RUNNABLE, /* waiting for a CPU: preempted, woken, or robbed of it by the hypervisor */
};

/* What a row says besides its stack. */
struct rs_profile_context {
    uint32_t event, thread;
    uint32_t cpu;               /* RS_NONE unless `by_cpu` is set and CPUs were recorded */
    uint32_t waker;             /* the thread that ended a blocked wait, or RS_NONE */
    enum rs_thread_state state; /* other than running only for wall time */
    const char *cgroup;         /* NULL unless `by_cgroup` is set and cgroups were recorded */
    uint64_t time;              /* the start of its `time_quantum`, or 0 */
    uint32_t labels;            /* a set in the profile's `labels`; 0 for none */
};

/* One for each distinct context and stack. A wait has the stack at which it began, or a lone marker frame. */
struct rs_profile_row {
    uint32_t context, stack;
    uint64_t samples, period;
};

/* One sample. For wall time, the `period` nanoseconds from `time` on. */
struct rs_profile_moment {
    uint64_t time, period;
    uint32_t row;
    uint32_t cpu;
};

struct rs_profile_span {
    uint64_t start, end;
    uint32_t thread;
    enum rs_thread_state state;
};

struct rs_profile_loss {
    uint64_t time, count;
    uint32_t cpu;
};

enum {
    RS_STACK_END_SLOTS = 16
};

/* What is missing. Modules count their own missing names; the header's notes hold the target's CPU time. */
struct rs_profile_account {
    uint64_t samples;      /* of every recorded event, before the filter */
    uint64_t lost;         /* samples that the kernel produced and the recording lacks */
    uint64_t lost_records; /* other records, where the recording tells them apart */
    uint64_t throttles;    /* times that the kernel stopped an event for sampling too fast */
    uint64_t throttled_time;
    uint64_t trace_gaps; /* times that an AUX area was full */
    uint64_t damaged_records;
    uint64_t stacks;                         /* samples of measured events that have a call chain */
    uint64_t truncated;                      /* those of them that stop short */
    uint64_t stack_ends[RS_STACK_END_SLOTS]; /* the same, by enum rs_stack_end */
    uint64_t sampled_time;                   /* CPU time that the main event's samples stand for; 0 when unknown */
    uint64_t unsampled_processes;            /* that began and ended within the recording with no sample */
    uint64_t waits, waits_without_stack;     /* with `wall` only */
    uint64_t waits_with_borrowed_stack;      /* see short_waits.h */
    uint64_t outside_wakers;                 /* with `wall`: waits ended from outside the recorder's pid namespace */
    uint64_t unmatched_waits;       /* with `wall`: waits in a pid namespace that no waking could be matched to */
    bool has_switches;              /* without switch records, wall time is only time on the CPU */
    uint64_t first_time, last_time; /* of the samples and switches; equal when times were not recorded */
};

/* What an analyser has found besides rows. */
struct rs_profile_result {
    const struct rs_analyser *analyser;
    void *result;
    void (*free)(void *result);
};

struct rs_profile {
    const struct rs_header *header;
    struct rs_symbolizer *symbolizer;
    RS_VECTOR(struct rs_profile_event) events; /* the header's, at the same indexes, and then the analysers' */
    uint32_t main_event;                       /* the first measured event that has samples; 0 when none has */
    uint32_t wall_event;                       /* RS_NONE without `wall` */
    RS_VECTOR(struct rs_profile_thread) threads;
    RS_VECTOR(struct rs_profile_module) modules;
    RS_VECTOR(struct rs_profile_function) functions;
    RS_VECTOR(struct rs_profile_frame) frames;
    RS_VECTOR(struct rs_profile_stack) stacks;
    RS_VECTOR(struct rs_profile_context) contexts;
    RS_VECTOR(struct rs_profile_row) rows;
    /* These three need `timeline`, and are in time order. Spans also need `wall` and switch records. */
    RS_VECTOR(struct rs_profile_moment) moments;
    RS_VECTOR(struct rs_profile_span) spans;
    RS_VECTOR(struct rs_profile_loss) losses;
    struct rs_profile_account account;
    struct rs_string_table strings;
    const struct rs_label_sets *labels;     /* borrowed from the analysis */
    const struct rs_filter_options *filter; /* the same; may be NULL */
    unsigned matches; /* the enum rs_frame_match of any frame, whether its stack was kept or not */
    bool is_tidy;     /* for people; see output/common/tidy.h and breakdown.h */
    unsigned workers; /* how many threads an output may use on it; 0 for a small one */
    RS_VECTOR(struct rs_profile_result) results;
};

static inline const struct rs_profile_function *rs_stack_function(const struct rs_profile *profile, uint32_t stack)
{
    return &profile->functions.items[profile->frames.items[profile->stacks.items[stack].frame].function];
}

/* The nearest node, from `stack` outwards, that is not an inline frame. */
static inline uint32_t rs_stack_outside_inlines(const struct rs_profile *profile, uint32_t stack)
{
    while (rs_stack_function(profile, stack)->inlined)
        stack = profile->stacks.items[stack].parent;
    return stack;
}

/* The innermost node of the program's own code; or else of a library's, or the kernel's. */
uint32_t rs_stack_site(const struct rs_profile *profile, uint32_t leaf);

/* Steal is known by its length, and only roughly by its place in time. Other waits are exact. */
static inline bool rs_row_is_steal(const struct rs_profile *profile, uint32_t row)
{
    const struct rs_profile_function *function = rs_stack_function(profile, profile->rows.items[row].stack);
    return function->kind == RS_CODE_MARKER && strcmp(function->name, RS_STEAL_FRAME) == 0;
}

/*
 * For an output that goes through the whole profile once for each event with samples: -E2BIG if that would take
 * minutes. `remedy` ends the message.
 */
int rs_profile_check_breadth(const struct rs_profile *profile, const char *remedy, struct rs_error *error);

/* The profile takes the result, or frees it and gives false when out of memory. */
bool rs_profile_attach(struct rs_profile *profile, struct rs_profile_result result);
/* Lent by the profile. NULL when the analyser left none. */
const void *rs_profile_result_of(const struct rs_profile *profile, const struct rs_analyser *analyser);

void rs_profile_free(struct rs_profile *profile);

#endif
