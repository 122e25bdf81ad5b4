/* SPDX-License-Identifier: MIT */
/* Counts two events over exactly the same stretch, and reads both in one system call. */
#include "example.h"

int main(void)
{
    struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .read_format = PERF_FORMAT_GROUP,
                                    .disabled = 1,
                                    .exclude_kernel = 1};
    struct perf_event_attr faults = {
        .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS, .exclude_kernel = 1};
    struct rs_event_options member = {.size = sizeof member};
    struct rs_error error;
    struct rs_count counts[2];

    struct rs_event_list *list = rs_event_list_new(&error);
    if (!list || !(member.leader = rs_event_list_add(list, &clock, NULL, &error)) ||
        !rs_event_list_add(list, &faults, &member, &error) || rs_event_list_open(list, NULL, &error) < 0 ||
        rs_event_list_enable(list, &error) < 0)
        return fail(list, &error);
    burn_cpu(20);
    if (rs_event_read_group(member.leader, RS_ALL_CELLS, counts, 2, &error) < 0)
        return fail(list, &error);

    printf("%" PRIu64 " page faults in %" PRIu64 " ns\n", counts[1].value, counts[0].value);
    rs_event_list_free(list);
    return counts[0].value == 0;
}
