/* SPDX-License-Identifier: MIT */
/*
 * Right answer: 5,000 getppid; 150 chdir, all of which fail; one clone, and one rt_sigreturn; 50 clock_nanosleep, 49 of
 * 1 ms under short_nap and one of 300 ms under long_nap.
 */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static volatile int sink;

static APART void short_nap(void)
{
    sink += usleep(1000);
}

static APART void long_nap(void)
{
    sink += usleep(300000);
}

static void count_signal(int number)
{
    sink += number;
}

int main(void)
{
    for (int i = 0; i < 50; i++) {
        for (int j = 0; j < 100; j++)
            sink += getppid();
        for (int j = 0; j < 3; j++)
            sink += chdir("");
        if (i == 30)
            long_nap();
        else
            short_nap();
    }
    if (signal(SIGUSR1, count_signal) == SIG_ERR || raise(SIGUSR1) != 0)
        return 1;
    if (fork() == 0)
        _exit(0);
    return wait(NULL) < 0;
}
