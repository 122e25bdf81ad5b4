/* SPDX-License-Identifier: MIT */
#include "event/release.h"

#include "base/system.h"

struct rs_newer_setting rs_setting_newer_than_kernel(const union rs_attr *whole)
{
    const struct perf_event_attr *attr = &whole->attr;
    uint64_t fields = attr->sample_type;
    const struct {
        bool is_used;
        struct rs_newer_setting setting;
    } newest_first[] = {
        {whole->newer.config4 != 0, {"config4", 6, 19}},
        {rs_attr_flag(attr, RS_ATTR_DEFER_CALLCHAIN), {"defer_callchain", 6, 19}},
        {attr->inherit && (fields & PERF_SAMPLE_READ), {"PERF_SAMPLE_READ with inherit", 6, 12}},
        {(attr->branch_sample_type & PERF_SAMPLE_BRANCH_COUNTERS) != 0, {"PERF_SAMPLE_BRANCH_COUNTERS", 6, 8}},
        {whole->newer.config3 != 0, {"config3", 6, 3}},
        {(attr->read_format & PERF_FORMAT_LOST) != 0, {"PERF_FORMAT_LOST", 6, 0}},
        {attr->sigtrap, {"sigtrap", 5, 13}},
        {attr->remove_on_exec, {"remove_on_exec", 5, 13}},
        {attr->inherit_thread, {"inherit_thread", 5, 13}},
        {attr->build_id, {"build_id", 5, 12}},
        {(fields & PERF_SAMPLE_WEIGHT_STRUCT) != 0, {"PERF_SAMPLE_WEIGHT_STRUCT", 5, 12}},
        {(fields & (PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE)) != 0, {"sampling page sizes", 5, 11}},
        {attr->text_poke, {"text_poke", 5, 9}},
        {attr->cgroup || (fields & PERF_SAMPLE_CGROUP), {"recording cgroups", 5, 7}},
        {(attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) != 0, {"PERF_SAMPLE_BRANCH_HW_INDEX", 5, 7}},
        {attr->aux_sample_size || (fields & PERF_SAMPLE_AUX), {"sampling an AUX area", 5, 5}},
    };
    size_t i = 0;
    while (i < RS_COUNT_OF(newest_first) && !newest_first[i].is_used)
        i++;
    bool is_lacking = i < RS_COUNT_OF(newest_first) &&
                      rs_release_is_older(NULL, newest_first[i].setting.major, newest_first[i].setting.minor);
    return is_lacking ? newest_first[i].setting : (struct rs_newer_setting){0};
}
