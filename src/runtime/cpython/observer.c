/* SPDX-License-Identifier: MIT */
#include "runtime/cpython/observer.h"

#include <unistd.h>

#include "base/vector.h"

struct rs_cpython_observer {
    struct rs_cpython_observer_options options;
    struct rs_cpython_codes codes;
    struct rs_cpython_poller *poller;
    struct rs_cpython_bpf *bpf;
    struct rs_cpython_tap *taps;
    RS_VECTOR(uint32_t) newcomers;
    bool is_prepared;
    struct rs_error obstacle; /* its code is 0 while there is none */
};

struct rs_cpython_observer *rs_cpython_observer_new(const struct rs_cpython_observer_options *options)
{
    struct rs_cpython_observer *observer = malloc(sizeof *observer);
    if (!observer)
        return NULL;
    *observer = (struct rs_cpython_observer){*options, RS_CPYTHON_CODES_INIT};
    if (!(observer->poller = rs_cpython_poller_new(&options->poller, &observer->codes))) {
        rs_cpython_observer_free(observer);
        return NULL;
    }
    observer->bpf = rs_cpython_bpf_new(&observer->obstacle);
    return observer;
}

void rs_cpython_observer_free(struct rs_cpython_observer *observer)
{
    if (!observer)
        return;
    rs_cpython_poller_free(observer->poller);
    rs_cpython_bpf_free(observer->bpf);
    rs_cpython_codes_free(&observer->codes);
    rs_vector_free(&observer->newcomers);
    free(observer);
}

struct rs_cpython_tap *rs_cpython_observer_tap(struct rs_cpython_observer *observer, struct rs_event_list *list)
{
    struct rs_cpython_tap *tap =
        observer->obstacle.code ? NULL : rs_cpython_tap_new(observer->bpf, &observer->codes, list, &observer->taps);
    if (tap)
        rs_cpython_tap_connect(tap);
    return tap;
}

static void load_program(struct rs_cpython_observer *observer)
{
    const struct rs_cpython_observer_options *options = &observer->options;
    unsigned hooks = options->has_tracing ? (1 << RS_BPF_HOOK_COUNT) - 1 : 1 << RS_BPF_OVERFLOW;
    bool was_prepared = observer->is_prepared, is_connected = !observer->taps;
    observer->is_prepared = true;
    if (was_prepared || observer->obstacle.code || rs_cpython_bpf_load(observer->bpf, hooks, &observer->obstacle) < 0)
        return;
    options->lock(options->poller.context, true);
    for (struct rs_cpython_tap *tap = observer->taps; tap; tap = rs_cpython_tap_next(tap))
        is_connected |= rs_cpython_tap_connect(tap);
    options->lock(options->poller.context, false);
    if (!is_connected)
        rs_fail(&observer->obstacle, EINVAL, "the kernel does not let these events run a program");
}

void rs_cpython_observer_prepare(struct rs_cpython_observer *observer, const struct rs_cpython_interpreter *python)
{
    load_program(observer);
    if (python && !observer->obstacle.code)
        rs_cpython_bpf_add_program(observer->bpf, python);
}

void rs_cpython_observer_add(struct rs_cpython_observer *observer, uint32_t pid,
                             const struct rs_cpython_interpreter *python)
{
    rs_cpython_observer_prepare(observer, python);
    if (!observer->obstacle.code)
        rs_cpython_bpf_add_process(observer->bpf, pid, python);
    if (rs_cpython_poller_add(observer->poller, pid, python) && observer->options.has_waits)
        (void)rs_vector_push(&observer->newcomers, pid);
    if (observer->obstacle.code)
        rs_cpython_poller_start(observer->poller);
}

uint32_t rs_cpython_observer_take_newcomer(struct rs_cpython_observer *observer)
{
    return observer->newcomers.count ? observer->newcomers.items[--observer->newcomers.count] : 0;
}

const char *rs_cpython_observer_obstacle(const struct rs_cpython_observer *observer)
{
    int code = observer->obstacle.code;
    return !code ? NULL : (code == EPERM || code == EACCES) && geteuid() != 0 ? "" : observer->obstacle.message;
}

struct rs_cpython_codes *rs_cpython_observer_codes(struct rs_cpython_observer *observer)
{
    return &observer->codes;
}

struct rs_cpython_poller *rs_cpython_observer_poller(const struct rs_cpython_observer *observer)
{
    return observer->poller;
}

bool rs_cpython_measures_time(const struct perf_event_attr *attr)
{
    /* The upper half names a kind of core. */
    uint32_t config = (uint32_t)attr->config;
    if (attr->type == PERF_TYPE_SOFTWARE)
        return config == PERF_COUNT_SW_CPU_CLOCK || config == PERF_COUNT_SW_TASK_CLOCK;
    return attr->type == PERF_TYPE_HARDWARE &&
           (config == PERF_COUNT_HW_CPU_CYCLES || config == PERF_COUNT_HW_REF_CPU_CYCLES);
}
