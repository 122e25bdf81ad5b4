/* SPDX-License-Identifier: MIT */
/* Samples into a small overwrite ring with nobody reading, and then looks at the newest samples. */
#include "example.h"

int main(void)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_CPU_CLOCK,
                                   .sample_period = 200000,
                                   .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME,
                                   .write_backward = 1,
                                   .exclude_kernel = 1};
    struct rs_map_options options = {sizeof options, .overwrite_size = 4096};
    struct rs_error error;
    struct rs_snapshot snapshot;

    struct rs_event_list *list = rs_event_list_new(&error);
    struct rs_event *event = list ? rs_event_list_add(list, &attr, NULL, &error) : NULL;
    if (!event || rs_event_list_open(list, NULL, &error) < 0 || rs_event_list_map(list, &options, &error) < 0)
        return fail(list, &error);
    burn_cpu(100);

    struct rs_ring *ring = rs_event_list_ring(list, 0);
    if (rs_ring_snapshot(&ring, 1, &snapshot, &error) < 0)
        return fail(list, &error);
    for (const struct perf_event_header *record = NULL; (record = rs_snapshot_next(&snapshot, record));)
        printf("%s at %" PRIu64 "\n", rs_record_type_name(record->type),
               rs_record_time(rs_event_layout(event), record));
    rs_snapshot_free(&snapshot);
    rs_event_list_free(list);
    return 0;
}
