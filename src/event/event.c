/* SPDX-License-Identifier: MIT */
/* An event's life, its properties and its controls. */
#include "event/event.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "base/sized.h"
#include "codec/layout.h"

#define KNOWN_FLAGS (RS_EVENT_SYSTEM_WIDE | RS_EVENT_COUNT_ONLY | RS_EVENT_USER_READ | RS_EVENT_AUX | RS_EVENT_CONFINED)

static bool copy_text(char **copy, const char *text)
{
    return !text || (*copy = strdup(text));
}

struct rs_event *rs_event_new(const struct perf_event_attr *attr, const struct rs_event_options *options,
                              struct rs_error *error)
{
    struct rs_event_options wanted;
    union rs_attr copy;
    if (rs_sized_import(&wanted, sizeof wanted, options, "rs_event_options", error) < 0 ||
        rs_attr_import(&copy, attr, error) < 0)
        return NULL;
    if (wanted.flags & ~KNOWN_FLAGS) {
        rs_fail(error, EINVAL, "rs_event_options has flags (%#x) that this release lacks", wanted.flags & ~KNOWN_FLAGS);
        return NULL;
    }
    char default_name[48];
    snprintf(default_name, sizeof default_name, "event %u:%#llx", attr->type, (unsigned long long)attr->config);

    struct rs_event *event = calloc(1, sizeof *event);
    if (!event || !copy_text(&event->name, wanted.name ? wanted.name : default_name) ||
        !copy_text(&event->filter, wanted.filter) || !copy_text(&event->probe, wanted.probe)) {
        rs_event_free(event);
        rs_fail_memory(error);
        return NULL;
    }
    event->attr = copy;
    event->leader = event;
    event->pmu_cpus = rs_cpus_ref(wanted.cpus);
    event->flags = wanted.flags;
    event->channel = wanted.channel;
    rs_layout_init(&event->layout, &event->attr.attr, NULL);
    return event;
}

void rs_event_free(struct rs_event *event)
{
    if (!event)
        return;
    rs_event_close(event);
    rs_cpus_unref(event->pmu_cpus);
    free(event->name);
    free(event->filter);
    free(event->probe);
    free(event);
}

struct perf_event_attr *rs_event_attr(struct rs_event *event)
{
    return &event->attr.attr;
}

const struct rs_layout *rs_event_layout(const struct rs_event *event)
{
    return &event->layout;
}

const char *rs_event_name(const struct rs_event *event)
{
    return event->name;
}

size_t rs_event_index(const struct rs_event *event)
{
    return event->index;
}

struct rs_event *rs_event_leader(const struct rs_event *event)
{
    return event->leader;
}

size_t rs_event_cell_count(const struct rs_event *event)
{
    return event->cells.count;
}

struct rs_cell rs_event_cell(const struct rs_event *event, size_t index)
{
    if (index >= event->cells.count)
        return (struct rs_cell){.cpu = -1, .tid = -1, .fd = -1};
    const struct rs_event_cell *cell = &event->cells.items[index];
    return (struct rs_cell){cell->cpu, cell->tid, cell->fd, cell->id, cell->ring};
}

struct rs_cell_text rs_event_describe(const struct rs_event *event, const struct rs_event_cell *cell)
{
    char cpu[24] = "", thread[24] = "";
    if (cell->cpu >= 0)
        snprintf(cpu, sizeof cpu, " on CPU %d", cell->cpu);
    if (cell->tid > 0)
        snprintf(thread, sizeof thread, " for thread %d", cell->tid);
    struct rs_cell_text description;
    snprintf(description.text, sizeof description.text, "%.128s%s%s", event->name, cpu, thread);
    return description;
}

int rs_event_control(struct rs_event *event, unsigned long request, void *argument, const char *verb,
                     struct rs_error *error)
{
    if (!event->rows)
        return rs_fail(error, EBADF, "cannot %s %s: it is not open", verb, event->name);
    for (size_t i = 0; i < event->cells.count; i++) {
        const struct rs_event_cell *cell = &event->cells.items[i];
        if (cell->fd >= 0 && ioctl(cell->fd, request, argument) < 0)
            return rs_fail_errno(error, "cannot %s %s", verb, event->name);
    }
    return 0;
}

int rs_event_enable(struct rs_event *event, struct rs_error *error)
{
    int result = rs_event_control(event, PERF_EVENT_IOC_ENABLE, NULL, "enable", error);
    event->enabled |= result == 0;
    event->was_disabled = false;
    return result;
}

int rs_event_disable(struct rs_event *event, struct rs_error *error)
{
    event->enabled = false;
    event->was_disabled = true;
    return rs_event_control(event, PERF_EVENT_IOC_DISABLE, NULL, "disable", error);
}

void rs_event_resume(struct rs_event *event)
{
    if (!event->was_disabled)
        rs_event_control(event, PERF_EVENT_IOC_ENABLE, NULL, "enable", NULL);
}

int rs_event_set_period(struct rs_event *event, uint64_t period, struct rs_error *error)
{
    if (event->rows && !event->attr.attr.sample_period)
        return rs_fail(error, EINVAL, "%s only counts; give it a period before it is opened", event->name);
    int result = rs_event_control(event, PERF_EVENT_IOC_PERIOD, &period, "change the period of", error);
    if (result == 0) {
        event->attr.attr.sample_period = period;
        event->layout.period = event->attr.attr.freq ? 1 : period;
    }
    return result;
}
