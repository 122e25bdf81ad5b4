/* SPDX-License-Identifier: MIT */
#include "event/trial.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/util.h"

int rs_event_try(const union rs_attr *attr, pid_t pid, int cpu)
{
    union rs_attr stopped = *attr;
    stopped.attr.size = RS_MAX(stopped.attr.size, rs_attr_smallest_size(attr));
    stopped.attr.disabled = 1;
    stopped.attr.enable_on_exec = 0;
    int fd = (int)syscall(SYS_perf_event_open, &stopped, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return errno;
    close(fd);
    return 0;
}

static bool has_pmu_type(const struct perf_event_attr *attr)
{
    return (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE) && attr->config >> 32;
}

static bool excludes_levels(const struct perf_event_attr *attr)
{
    return attr->exclude_user || attr->exclude_kernel || attr->exclude_hv || attr->exclude_idle || attr->exclude_host ||
           attr->exclude_guest;
}

static void do_without(struct perf_event_attr *attr, enum rs_obstacle obstacle)
{
    switch (obstacle) {
    case RS_OBSTACLE_NONE:
    case RS_OBSTACLE_GROUP:
        break;
    case RS_OBSTACLE_INHERITED_READ:
        attr->inherit &= !(attr->sample_type & PERF_SAMPLE_READ);
        break;
    case RS_OBSTACLE_PRECISION:
        attr->precise_ip = 0;
        break;
    case RS_OBSTACLE_BRANCHES:
        attr->sample_type &= ~(uint64_t)PERF_SAMPLE_BRANCH_STACK;
        attr->branch_sample_type = 0;
        break;
    case RS_OBSTACLE_CLOCK:
        attr->use_clockid = 0;
        attr->clockid = 0;
        break;
    case RS_OBSTACLE_FIELDS:
        attr->sample_type = attr->read_format = attr->sample_regs_user = attr->sample_regs_intr = 0;
        attr->sample_stack_user = attr->aux_sample_size = 0;
        break;
    case RS_OBSTACLE_PMU_TYPE:
        attr->config = has_pmu_type(attr) ? (uint32_t)attr->config : attr->config;
        break;
    case RS_OBSTACLE_SAMPLING:
        attr->freq = 0;
        attr->sample_period = 0;
        break;
    case RS_OBSTACLE_GUESTS:
        attr->exclude_guest |= !attr->exclude_host;
        break;
    case RS_OBSTACLE_LEVELS:
        attr->exclude_user = attr->exclude_kernel = attr->exclude_hv = 0;
        attr->exclude_idle = attr->exclude_host = attr->exclude_guest = 0;
        break;
    }
}

static unsigned highest_precision(union rs_attr attr, unsigned refused, pid_t pid, int cpu)
{
    attr.attr.precise_ip = (refused - 1) & 3;
    while (attr.attr.precise_ip && rs_event_try(&attr, pid, cpu))
        attr.attr.precise_ip--;
    return attr.attr.precise_ip;
}

/* An ordinary user may not try an event with nothing excluded, so there the first answer has to tell. */
static bool suggests_levels(const struct perf_event_attr *attr, int code)
{
    return code == EOPNOTSUPP || (code == EINVAL && attr->type >= PERF_TYPE_MAX);
}

struct rs_refusal rs_refusal_find(const union rs_attr *attr, pid_t pid, int cpu, bool in_group, int code)
{
    if (code != EINVAL && code != EOPNOTSUPP && !(code == ENOENT && has_pmu_type(&attr->attr)))
        return (struct rs_refusal){code};
    if (in_group && rs_event_try(attr, pid, cpu) == 0)
        return (struct rs_refusal){code, RS_OBSTACLE_GROUP};

    union rs_attr plainer = *attr;
    int remaining = code;
    enum rs_obstacle last = excludes_levels(&attr->attr) ? RS_OBSTACLE_LEVELS : RS_OBSTACLE_GUESTS;
    for (enum rs_obstacle obstacle = RS_OBSTACLE_INHERITED_READ; obstacle <= last; obstacle++) {
        union rs_attr before = plainer;
        do_without(&plainer.attr, obstacle);
        if (memcmp(before.words, plainer.words, sizeof plainer.words) == 0)
            continue;
        int answer = rs_event_try(&plainer, pid, cpu);
        if (answer == 0 && obstacle == RS_OBSTACLE_PRECISION)
            return (struct rs_refusal){code, obstacle, highest_precision(plainer, attr->attr.precise_ip, pid, cpu)};
        if (answer == 0 ||
            (obstacle == RS_OBSTACLE_LEVELS && rs_code_is_denial(answer) && suggests_levels(&attr->attr, remaining)))
            return (struct rs_refusal){code, obstacle};
        remaining = rs_code_is_unsupported(answer) ? answer : remaining;
    }
    /* No change of settings helps an event that does not exist. */
    return (struct rs_refusal){remaining == ENOENT ? ENOENT : code};
}
