/* SPDX-License-Identifier: MIT */
/* deadline DIRECTORY: a service that records itself, and saves the last five seconds when a request is late. */
#include <errno.h>
#include <stdio.h>
#include <time.h>

#include <ringside/flight.h>

#define MILLISECOND INT64_C(1000000)
#define DEADLINE (20 * MILLISECOND)

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 * MILLISECOND + time.tv_nsec;
}

static void handle_request(int number)
{
    int64_t end = now() + (number == 50 ? 30 : 1) * MILLISECOND;
    while (now() < end)
        ;
}

static void on_snapshot(void *count, const char *path)
{
    ++*(int *)count;
    printf("ringside view -i %s\n", path);
}

int main(int argc, char **argv)
{
    int snapshots = 0;
    struct rs_error error;
    struct rs_flight_options options = {
        .size = sizeof options,
        .directory = argc > 1 ? argv[1] : "snapshots",
        .flags = RS_FLIGHT_OFF_CPU,
        .window = 5000 * MILLISECOND,
        .max_files = 3,
        .on_snapshot = on_snapshot,
        .context = &snapshots,
    };
    struct rs_flight *flight = rs_flight_start(&options, &error);
    if (!flight) {
        fprintf(stderr, "%s\n", error.message);
        return error.code == EACCES || error.code == EPERM || error.code == ENOSYS ? 77 : 1;
    }

    for (int number = 0; number < 100; number++) {
        int64_t start = now();
        handle_request(number);
        if (now() - start > DEADLINE)
            rs_flight_trigger(flight, "missed a deadline");
    }

    rs_flight_stop(flight);
    return snapshots ? 0 : 1;
}
