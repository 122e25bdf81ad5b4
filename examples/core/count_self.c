/* SPDX-License-Identifier: MIT */
/* Counts a stretch of this program. With a hardware event, RS_EVENT_USER_READ makes each read skip the system call. */
#include "example.h"

int main(void)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK, .exclude_kernel = 1};
    struct rs_event_options options = {sizeof options, .name = "task-clock", .flags = RS_EVENT_USER_READ};
    struct rs_error error;
    struct rs_count before, after;

    struct rs_event_list *list = rs_event_list_new(&error);
    struct rs_event *event = list ? rs_event_list_add(list, &attr, &options, &error) : NULL;
    if (!event || rs_event_list_open(list, NULL, &error) < 0 || rs_event_read(event, &before, &error) < 0)
        return fail(list, &error);
    burn_cpu(20);
    if (rs_event_read(event, &after, &error) < 0)
        return fail(list, &error);

    struct rs_count count = rs_count_between(&before, &after);
    printf("%" PRIu64 " ns, measured %.0f%% of the time\n", count.value, 100 * count.coverage);
    rs_event_list_free(list);
    return count.status == RS_COUNT_NEVER_RAN;
}
