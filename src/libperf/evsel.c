/* SPDX-License-Identifier: MIT */
#include <string.h>
#include <sys/ioctl.h>

#include <perf/threadmap.h>

#include "codec/layout.h"
#include "libperf/libperf.h"
#include "ring/ring.h"

void perf_evsel__init(struct perf_evsel *evsel, struct perf_event_attr *attr, int index)
{
    /* Programs often leave the size 0. Every one since Linux 5.13 has the default; only a newer one says more. */
    size_t size = RS_MIN(RS_MAX(attr->size, RS_ATTR_DEFAULT_SIZE), sizeof evsel->private_attr_room);
    uint64_t copy[RS_COUNT_OF(evsel->private_attr_room)] = {0};
    memcpy(copy, attr, size);
    *evsel = (struct perf_evsel){.leader = evsel, .idx = index};
    memcpy(evsel->private_attr_room, copy, sizeof copy);
}

struct perf_evsel *perf_evsel__new(struct perf_event_attr *attr)
{
    struct perf_evsel *evsel = malloc(sizeof *evsel);
    if (evsel)
        perf_evsel__init(evsel, attr, 0);
    return evsel;
}

void perf_evsel__exit(struct perf_evsel *evsel)
{
    perf_evsel__close(evsel);
    perf_cpu_map__put(evsel->cpus);
    perf_thread_map__put(evsel->threads);
    evsel->cpus = NULL;
    evsel->threads = NULL;
}

void perf_evsel__delete(struct perf_evsel *evsel)
{
    if (evsel)
        perf_evsel__exit(evsel);
    free(evsel);
}

static int open_grid(struct rs_event *event, const struct rs_cpus *cpus, struct perf_thread_map *threads,
                     struct rs_error *error)
{
    struct rs_cpus *rows = cpus ? rs_cpus_ref(cpus) : rs_cpus_new((int[]){RS_ANY_CPU}, 1, error);
    if (!rows)
        return -ENOMEM;
    rs_event_begin_grid(event, rows);
    rs_cpus_unref(rows);
    int result = 0;
    for (int i = 0; result == 0 && i < perf_thread_map__nr(threads); i++)
        result = rs_event_add_column(event, perf_thread_map__pid(threads, i), error);
    for (size_t i = 0; result == 0 && i < event->cells.count; i++) {
        result = rs_event_open_cell(event, i, &(struct rs_opening){.cgroup_fd = -1}, error);
        /* Whichever member is asked, libperf reads the first value of a group. */
        event->cells.items[i].position = 0;
    }
    return result;
}

int perf_evsel__open(struct perf_evsel *evsel, struct perf_cpu_map *cpus, struct perf_thread_map *threads)
{
    perf_evsel__close(evsel);
    struct rs_error error;
    bool is_member = evsel->leader && evsel->leader != evsel;
    if (is_member && !evsel->leader->private_event) {
        rs_libperf_refuse(ENOTCONN, "cannot open a member of a group before its leader");
        return -ENOTCONN;
    }
    /* libperf hands the size to the kernel, for which 0 means the first one ever. What lies beyond may be garbage. */
    union rs_attr attr = {0};
    memcpy(&attr, evsel->private_attr_room, sizeof evsel->private_attr_room);
    attr.attr.size = attr.attr.size ? RS_MIN(attr.attr.size, sizeof evsel->private_attr_room) : PERF_ATTR_SIZE_VER0;
    struct rs_event *event = rs_event_new(&attr.attr, NULL, &error);
    if (!event)
        return rs_libperf_report(&error);

    /* Only while it opens: the program may close the two in any order. */
    event->leader = is_member ? evsel->leader->private_event : event;
    int result = open_grid(event, rs_libperf_cpus(cpus), threads, &error);
    event->leader = event;
    if (result < 0) {
        rs_event_free(event);
        return rs_libperf_report(&error);
    }
    evsel->private_event = event;
    return 0;
}

void perf_evsel__close(struct perf_evsel *evsel)
{
    rs_event_free(evsel->private_event);
    evsel->private_event = NULL;
    evsel->private_mapped = false;
}

/* NULL when the evsel is not open there. */
static struct rs_event_cell *cell_at(const struct perf_evsel *evsel, int cpu_index, int thread_index)
{
    const struct rs_event *event = evsel->private_event;
    size_t rows = event ? rs_cpus_count(event->rows) : 0;
    size_t index = (size_t)thread_index * rows + (size_t)cpu_index;
    if (!event || thread_index < 0 || (size_t)cpu_index >= rows || index >= event->cells.count)
        return NULL;
    return event->cells.items[index].fd >= 0 ? &event->cells.items[index] : NULL;
}

void perf_evsel__close_cpu(struct perf_evsel *evsel, int cpu_index)
{
    struct rs_event_cell *cell;
    for (int thread = 0; (cell = cell_at(evsel, cpu_index, thread)); thread++)
        rs_event_close_cell(cell);
}

static int control_all(struct perf_evsel *evsel, unsigned long request, void *argument, const char *verb)
{
    struct rs_error error;
    if (!evsel->private_event)
        return rs_libperf_refuse(EBADF, "the event is not open");
    if (rs_event_control(evsel->private_event, request, argument, verb, &error) == 0)
        return 0;
    rs_libperf_report(&error);
    return -1;
}

/* On one row or one column. */
static int control_line(struct perf_evsel *evsel, unsigned long request, bool is_row, int line)
{
    const struct rs_event *event = evsel->private_event;
    bool found = false;
    for (size_t i = 0; event && i < event->cells.count; i++) {
        size_t place = is_row ? i % rs_cpus_count(event->rows) : rs_event_column_of(event, i);
        int fd = event->cells.items[i].fd;
        if (place != (size_t)line || fd < 0)
            continue;
        if (ioctl(fd, request, NULL) < 0)
            return -1;
        found = true;
    }
    return found ? 0 : rs_libperf_refuse(EBADF, "the event is not open at that index");
}

int perf_evsel__enable(struct perf_evsel *evsel)
{
    return control_all(evsel, PERF_EVENT_IOC_ENABLE, NULL, "enable");
}

int perf_evsel__disable(struct perf_evsel *evsel)
{
    return control_all(evsel, PERF_EVENT_IOC_DISABLE, NULL, "disable");
}

int perf_evsel__apply_filter(struct perf_evsel *evsel, const char *filter)
{
    return control_all(evsel, PERF_EVENT_IOC_SET_FILTER, (void *)filter, "filter");
}

int perf_evsel__enable_cpu(struct perf_evsel *evsel, int cpu_index)
{
    return control_line(evsel, PERF_EVENT_IOC_ENABLE, true, cpu_index);
}

int perf_evsel__disable_cpu(struct perf_evsel *evsel, int cpu_index)
{
    return control_line(evsel, PERF_EVENT_IOC_DISABLE, true, cpu_index);
}

int perf_evsel__enable_thread(struct perf_evsel *evsel, int thread_index)
{
    return control_line(evsel, PERF_EVENT_IOC_ENABLE, false, thread_index);
}

int perf_evsel__read(struct perf_evsel *evsel, int cpu_index, int thread_index, struct perf_counts_values *values)
{
    memset(values, 0, sizeof *values);
    const struct rs_event_cell *cell = cell_at(evsel, cpu_index, thread_index);
    if (!cell)
        return -EINVAL;
    uint64_t format = evsel->private_event->layout.read_format;
    struct rs_error error;
    struct rs_reading reading;
    if (rs_event_read_raw(evsel->private_event, cell, &reading, &error) < 0)
        return rs_libperf_report(&error);
    if (format & PERF_FORMAT_GROUP && evsel->leader == evsel && (int64_t)reading.group_size > evsel->nr_members) {
        rs_libperf_refuse(ENOSPC, "reading a group needs its size; call perf_evlist__set_leader");
        return -ENOSPC;
    }
    values->val = reading.value;
    values->ena = format & PERF_FORMAT_TOTAL_TIME_ENABLED ? reading.enabled : 0;
    values->run = format & PERF_FORMAT_TOTAL_TIME_RUNNING ? reading.running : 0;
    values->id = format & PERF_FORMAT_ID ? reading.id : 0;
    values->lost = reading.lost;
    return 0;
}

void perf_counts_values__scale(struct perf_counts_values *values, bool scale, __s8 *scaled)
{
    __s8 outcome = 0;
    if (scale && !values->run) {
        values->val = 0;
        outcome = -1;
    } else if (scale && values->run < values->ena) {
        double estimate = (double)values->val * (double)values->ena / (double)values->run;
        values->val = estimate < 0x1p64 ? (uint64_t)estimate : UINT64_MAX;
        outcome = 1;
    }
    if (scaled)
        *scaled = outcome;
}

int perf_evsel__mmap(struct perf_evsel *evsel, int pages)
{
    struct rs_event *event = evsel->private_event;
    size_t size = (size_t)pages * rs_page_size();
    if (!event || evsel->private_mapped)
        return -EINVAL;
    if (!rs_libperf_is_ring_size(size))
        return rs_libperf_refuse(EINVAL, "the number of pages must be a power of two");
    for (size_t i = 0; i < event->cells.count; i++) {
        struct rs_error error;
        struct rs_event_cell *cell = &event->cells.items[i];
        if (cell->fd >= 0 && rs_event_map_cell(event, cell, size, &error) < 0) {
            perf_evsel__munmap(evsel);
            rs_libperf_report(&error);
            return -1;
        }
        /* A member's page has its own value, not the first of its group. */
        cell->counts_opener &= !(event->layout.read_format & PERF_FORMAT_GROUP);
    }
    evsel->private_mapped = true;
    return 0;
}

void perf_evsel__munmap(struct perf_evsel *evsel)
{
    struct rs_event *event = evsel->private_event;
    for (size_t i = 0; event && i < event->cells.count; i++) {
        rs_ring_unref(event->cells.items[i].own_ring);
        event->cells.items[i].own_ring = NULL;
    }
    evsel->private_mapped = false;
}

void *perf_evsel__mmap_base(struct perf_evsel *evsel, int cpu_index, int thread_index)
{
    const struct rs_event_cell *cell = cell_at(evsel, cpu_index, thread_index);
    return cell && cell->own_ring ? cell->own_ring->page : NULL;
}

struct perf_cpu_map *perf_evsel__cpus(struct perf_evsel *evsel)
{
    return evsel->cpus;
}

struct perf_thread_map *perf_evsel__threads(struct perf_evsel *evsel)
{
    return evsel->threads;
}

struct perf_event_attr *perf_evsel__attr(struct perf_evsel *evsel)
{
    return &evsel->attr;
}
