/* SPDX-License-Identifier: MIT */
/*
 * From what the user asked for to attributes and ring sizes, and what to try next when the kernel refuses them.
 * One thread at a time.
 */
#ifndef RS_CAPTURE_PLAN_H
#define RS_CAPTURE_PLAN_H

#include <ringside/event_name.h>
#include <ringside/record.h>

#include "capture/target.h"
#include "event/trial.h"

#define RS_DEFAULT_FREQUENCY 999
/* Leaves room in a 64 KiB record for the kernel's chain and the other fields. */
#define RS_LARGEST_STACK_COPY (62 * RS_KIB)

enum rs_call_graph {
    RS_CALL_GRAPH_WHOLE, /* stack copies, which a stage turns into plain chains */
    RS_CALL_GRAPH_NONE,
    RS_CALL_GRAPH_FP,
    RS_CALL_GRAPH_DWARF, /* stack copies that stay in the file */
    RS_CALL_GRAPH_LBR,
};

/* An event that the header names from the start, and that rs_session_watch opens later, any number of times. */
struct rs_plan_trigger {
    const char *name;
    /* Its type, config words and levels, and PERF_SAMPLE_* bits beyond the usual. Every hit is sampled.
     * With RS_CALL_GRAPH_NONE, any registers and stack that it asks for are passed on as they are. */
    const struct perf_event_attr *attr;
    enum rs_call_graph call_graph;
    bool is_remade; /* a file gets other samples in place of its hits, with plain call chains */
};

#define RS_MAX_PROVIDERS 8

struct rs_provider;

/* All zeroes asks for whole stacks at the default rate. What it points to must outlive the plan. */
struct rs_plan_settings {
    struct rs_event_parser *parser; /* holds the events to sample; NULL or empty means cycles */
    uint64_t frequency, period;     /* at most one of them */
    bool strict_frequency;          /* above the kernel's limit, fail rather than lower it */
    enum rs_call_graph call_graph;
    uint64_t stack_size;          /* bytes of each stack copy; 0 fits it to the rate and the ring */
    uint64_t max_frames;          /* of a frame-pointer chain; 0 for the kernel's limit */
    uint64_t ring_size, aux_size; /* bytes for each CPU; 0 fits them to the rate and to what may be locked */
    uint64_t sample_type;         /* further PERF_SAMPLE_* bits */
    uint64_t branch_sample_type;
    bool has_clock; /* otherwise CLOCK_MONOTONIC, which jitdump files use */
    int clock;
    bool user_only, kernel_only;
    bool overwrite, aux_overwrite;
    bool switch_events, off_cpu, namespaces;
    bool no_runtimes;            /* no runtime's memory is read, so stacks are native only */
    unsigned wait_stack_percent; /* of a CPU, that the stacks of waits may cost; 0 for the usual */
    const struct rs_plan_trigger *triggers;
    size_t trigger_count;
    struct rs_provider *providers[RS_MAX_PROVIDERS]; /* see provider.h */
    size_t provider_count;
};

enum rs_plan_role {
    RS_PLAN_MEASURE,
    RS_PLAN_WAIT,         /* off-CPU: the stack at each switch out */
    RS_PLAN_WAKE,         /* off-CPU: who woke the thread */
    RS_PLAN_SOFTIRQ_WAKE, /* the same within a softirq, with the kernel's stack */
    RS_PLAN_OTHERS,       /* off-CPU: who had the CPU while the thread waited for it */
    RS_PLAN_PROVIDED,
    RS_PLAN_TRIGGER,
};

struct rs_planned_event {
    union rs_attr attr;
    char name[256];
    enum rs_plan_role role;
    enum rs_call_graph call_graph;
    const struct rs_event_spec *spec; /* NULL when it was given as an attribute */
    struct rs_provider *provider;     /* with RS_PLAN_PROVIDED */
    const char *filter;               /* in place of its spec's; or NULL */
    const char *cpus;                 /* the only ones that it can be opened on, or NULL */
    uint32_t leader;                  /* its own index when it is in no group */
    uint32_t stack_size;              /* as the user chose it, or 0 */
    bool writes_trace;                /* into an AUX area */
    bool omits_period;                /* its samples are many, and it is always 1 */
    bool machine_wide;                /* it is opened on the CPUs, whatever the target is */
};

/* Whether the event's own text settled this. */
static inline bool rs_planned_chose(const struct rs_planned_event *event, enum rs_event_choice choice)
{
    return event->spec && (event->spec->choices & choice);
}

static inline bool rs_planned_is_waking(const struct rs_planned_event *event)
{
    return event->role == RS_PLAN_WAKE || event->role == RS_PLAN_SOFTIRQ_WAKE;
}

/* True for a wait event that this user may open only where it never fires. Its samples are then made from /proc. */
static inline bool rs_planned_is_read_late(const struct rs_planned_event *event)
{
    return event->role == RS_PLAN_WAIT && event->attr.attr.exclude_kernel;
}

/* The ways in which a plan came to give less than was asked for. */
enum rs_fallback {
    RS_FALLBACK_CPU_CLOCK = 1 << 0,
    RS_FALLBACK_USER_ONLY = 1 << 1,
    RS_FALLBACK_FREQUENCY = 1 << 2,
    RS_FALLBACK_SMALLER_RING = 1 << 3,
    RS_FALLBACK_SMALLER_STACK = 1 << 4,
    RS_FALLBACK_NO_WAIT_STACKS = 1 << 5, /* from the kernel; see rs_planned_is_read_late */
    RS_FALLBACK_NO_WAKERS = 1 << 6,
    RS_FALLBACK_GROUP_SPLIT = 1 << 7,
    RS_FALLBACK_MORE_DESCRIPTORS = 1 << 8,
    RS_FALLBACK_NO_CGROUPS = 1 << 9,
    RS_FALLBACK_NO_INHERITED_READS = 1 << 10,
    RS_FALLBACK_NO_INHERITED_PROBES = 1 << 11,
};

struct rs_plan {
    struct rs_plan_settings settings;
    /* In the order of the header's events; the providers' come late, and the triggers last. */
    RS_VECTOR(struct rs_planned_event) events;
    bool traces; /* one of them writes a trace */
    /* Dummy events that no header names: their records pass as the first event's. */
    union rs_attr tracking, switches;
    size_t ring_size, tracking_ring_size, switch_ring_size, trigger_ring_size, aux_size;
    size_t lockable; /* bytes of ring for each CPU that the kernel is expected to grant */
    uint32_t stack_size;
    uint64_t frequency;
    unsigned fallbacks;             /* enum rs_fallback */
    struct rs_refusal no_cycles;    /* with RS_FALLBACK_CPU_CLOCK: why */
    unsigned dropped_features;      /* how many of the newest kernel features turned out to be missing */
    struct rs_event_parser *parser; /* for the events that the plan adds itself */
};

/* On failure there is nothing to free. */
int rs_plan_init(struct rs_plan *plan, const struct rs_plan_settings *settings, const struct rs_capture_target *target,
                 struct rs_error *error);
void rs_plan_free(struct rs_plan *plan);

static inline bool rs_plan_wants_switches(const struct rs_plan *plan)
{
    /* A CPU's trace does not say which thread ran. */
    return plan->settings.switch_events || plan->settings.off_cpu || plan->traces;
}

static inline bool rs_plan_has_default_event(const struct rs_plan *plan)
{
    return !plan->settings.parser || !rs_event_parser_count(plan->settings.parser);
}

/* The one event that a name stands for, which lives as long as the plan; or NULL. */
const struct rs_event_spec *rs_plan_find_event(struct rs_plan *plan, const char *name, struct rs_error *error);

/*
 * For a provider's `plan`: adds an event, given as `spec` or else as `attr` and `name`, of which every hit is sampled.
 * The result is valid until the next one is added; its call graph, stack size, filter and `machine_wide` may be
 * changed.
 */
struct rs_planned_event *rs_plan_provide(struct rs_plan *plan, struct rs_provider *provider,
                                         const struct rs_event_spec *spec, const struct perf_event_attr *attr,
                                         const char *name, struct rs_error *error);

/* The index of the event with RS_PLAN_WAIT, or RS_NONE. */
uint32_t rs_plan_wait_event(const struct rs_plan *plan);
/* True when no measured event samples the kernel. */
bool rs_plan_hides_kernel(const struct rs_plan *plan);

/* Chooses ring and stack sizes for the present events and `lockable`. Fails when a ring cannot hold one sample. */
int rs_plan_fit(struct rs_plan *plan, size_t cpu_count, struct rs_error *error);
/* How many bytes of samples wake the drain. */
size_t rs_plan_watermark(const struct rs_plan *plan);
/* What this process may lock for each CPU, if it has no other rings. */
size_t rs_lockable_for_each_cpu(size_t cpu_count);
/* After a map gave EPERM or ENOMEM: lowers `lockable`. False when there is nothing left to give up. */
bool rs_plan_shrink(struct rs_plan *plan);

/* For a provider that `has_small_records`. */
size_t rs_plan_small_ring_size(const struct rs_plan *plan);

/* Changes the plan after an open was refused; `event` is RS_NONE for a dummy. False when nothing helps. */
bool rs_plan_fall_back(struct rs_plan *plan, uint32_t event, struct rs_refusal refusal);
/* For rs_plan_init; see count/probes.h. */
void rs_plan_keep_probes_out_of_forks(struct rs_plan *plan);
/* One line on all the fall-backs, or "" for none. Returns `text`. */
char *rs_plan_describe_fallbacks(const struct rs_plan *plan, char *text, size_t size);

#endif
