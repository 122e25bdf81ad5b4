/* SPDX-License-Identifier: MIT */
/* event:EVENT, for any event that the parser knows. */
#include <sys/syscall.h>
#include <unistd.h>

#include "event/levels.h"
#include "eventname/parser.h"
#include "flight/watcher.h"

struct event_watcher {
    struct rs_watcher watcher;
    const struct rs_event_spec *spec;
    union rs_attr attr;
};

static int attach(struct rs_watcher *watcher, struct rs_error *error)
{
    const struct event_watcher *self = RS_CONTAINER_OF(watcher, struct event_watcher, watcher);
    struct rs_session *session = watcher->around->session;
    struct rs_watch *watch = rs_session_watch(session, watcher->position, NULL, self->spec->filter, 0, error);
    if (watch) {
        rs_session_limit_watch(session, watch, &watcher->limiter);
        return 0;
    }
    rs_error_prefix(error, "trigger '%s'", watcher->trigger->text);
    return error ? -error->code : -EINVAL;
}

static int take(struct rs_watcher *watcher, const struct rs_moment *moment, const struct rs_sample *sample)
{
    return sample && rs_watcher_owns(watcher, moment) ? rs_watcher_fire_for_hit(watcher, moment) : 0;
}

static int settle(struct rs_watcher *watcher, uint64_t now)
{
    rs_watcher_pace(watcher, now);
    return 0;
}

/* The plan learns this from the kernel's refusals, but only after the triggers are in it. */
static bool may_see_kernel(void)
{
    struct perf_event_attr attr = {PERF_TYPE_SOFTWARE, sizeof attr, PERF_COUNT_SW_DUMMY, .disabled = 1};
    int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    return fd >= 0 && close(fd) == 0;
}

struct rs_watcher *rs_event_watcher_new(const struct rs_trigger *trigger, const struct rs_surroundings *around,
                                        struct rs_event_parser *parser, struct rs_error *error)
{
    static const struct rs_watcher_ops ops = {.attach = attach, .take = take, .settle = settle};
    const struct rs_event_spec *spec = rs_event_parser_parse_one(parser, trigger->subject, error);
    if (!spec) {
        rs_error_prefix(error, "trigger '%s'", trigger->text);
        return NULL;
    }
    struct event_watcher *self = rs_watcher_new(sizeof *self, &ops, trigger, around, error);
    if (!self)
        return NULL;
    self->spec = spec;
    memcpy(&self->attr, spec->attr, RS_MIN(spec->attr->size, sizeof self->attr));
    if (!(spec->choices & RS_CHOSE_LEVELS) && !rs_fires_only_in_kernel(spec->attr) && !may_see_kernel())
        self->attr.attr.exclude_kernel = self->attr.attr.exclude_hv = 1;
    self->watcher.planned = (struct rs_plan_trigger){spec->name, &self->attr.attr, RS_CALL_GRAPH_WHOLE};
    self->watcher.in_snapshots = true;
    return &self->watcher;
}
