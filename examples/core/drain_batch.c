/* SPDX-License-Identifier: MIT */
/* Samples this thread, and walks its ring with the inline loop, which is the fastest way. */
#include "example.h"

int main(void)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_CPU_CLOCK,
                                   .sample_period = 1000000,
                                   .sample_type = PERF_SAMPLE_IP,
                                   .exclude_kernel = 1};
    struct rs_error error;

    struct rs_event_list *list = rs_event_list_new(&error);
    if (!list || !rs_event_list_add(list, &attr, NULL, &error) || rs_event_list_open(list, NULL, &error) < 0 ||
        rs_event_list_map(list, NULL, &error) < 0)
        return fail(list, &error);
    burn_cpu(50);

    size_t samples = 0;
    struct rs_batch batch = rs_batch_begin(rs_event_list_ring(list, 0));
    for (const struct perf_event_header *record; (record = rs_batch_next(&batch));)
        samples += record->type == PERF_RECORD_SAMPLE;
    rs_batch_end(&batch);

    printf("%zu samples\n", samples);
    rs_event_list_free(list);
    return samples == 0;
}
