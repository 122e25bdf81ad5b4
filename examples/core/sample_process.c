/* SPDX-License-Identifier: MIT */
/* sample_process [PID]: prints samples of a process until it exits. Without a pid it starts a busy child. */
#include <stdlib.h>
#include <unistd.h>

#include "example.h"

static int print_sample(void *event, const struct perf_event_header *record)
{
    struct rs_sample sample;
    if (rs_sample_decode(rs_event_layout(event), record, &sample, NULL) == 0)
        printf("thread %" PRIu32 " at %#" PRIx64 "\n", sample.tid, sample.ip);
    return 0;
}

static pid_t start_busy_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        burn_cpu(300);
        _exit(0);
    }
    return child;
}

int main(int argc, char **argv)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_CPU_CLOCK,
                                   .freq = 1,
                                   .sample_freq = 99,
                                   .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID,
                                   .exclude_kernel = 1};
    struct rs_target target = {sizeof target, .pid = argc > 1 ? atoi(argv[1]) : start_busy_child()};
    struct rs_error error;

    struct rs_event_list *list = rs_event_list_new(&error);
    struct rs_event *event = list ? rs_event_list_add(list, &attr, NULL, &error) : NULL;
    if (!event || rs_event_list_open(list, &target, &error) < 0 || rs_event_list_map(list, NULL, &error) < 0)
        return fail(list, &error);
    for (int running = 1; running;) {
        if ((running = rs_event_list_poll(list, 100, &error)) < 0)
            return fail(list, &error);
        rs_event_list_drain(list, print_sample, event);
    }
    rs_event_list_free(list);
    return 0;
}
