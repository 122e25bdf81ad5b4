/* SPDX-License-Identifier: MIT */
/* Eight grandchildren take turns on one CPU and end one by one. They pass a marker 180 times in all. */
#include <sched.h>
#include <sys/sdt.h>
#include <sys/wait.h>
#include <unistd.h>

static void work(int turns)
{
    for (int turn = 0; turn < turns; turn++) {
        for (int i = 0; i < 3; i++)
            sched_yield();
        usleep(1000);
        DTRACE_PROBE(shop, turn);
    }
    _exit(0);
}

int main(int argc, char **argv)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) < 0)
        return 1;
    /* With an argument they are children. */
    if ((argc > 1 && *argv[1]) || fork() == 0)
        for (int i = 1; i <= 8; i++)
            if (fork() == 0)
                work(5 * i);
    while (wait(NULL) > 0) {
    }
    return 0;
}
