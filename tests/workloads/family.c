/* A server with workers. It starts a child and a grandchild, prints "ready" and the two pids, and waits for a byte.
 * Then each of the two calls hit() 1,000 times and spins for 50 ms, and all exit. With "churn", the child starts
 * workers that do the same, one after another, until that byte comes or there are 150; their number is printed last.
 * Right answer: all CPU time is in work(), and hit() is called 1,000 times by each worker. */
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

__attribute__((noinline)) void hit(void)
{
    __asm__ volatile("");
}

/* Nobody reads the byte, so all see it. */
static int told_to_go(int milliseconds)
{
    return poll(&(struct pollfd){.fd = 0, .events = POLLIN}, 1, milliseconds) > 0;
}

__attribute__((noinline)) void work(int calls, double seconds)
{
    told_to_go(-1);
    for (int i = 0; i < calls; i++)
        hit();
    SPIN(seconds);
}

static void wait_for_all(void)
{
    while (wait(NULL) > 0) {
    }
}

static void churn(void)
{
    int workers = 0;
    for (; workers < 150 && !told_to_go(1); workers++) {
        if (fork() == 0) {
            work(10, 0);
            _exit(0);
        }
    }
    wait_for_all();
    dprintf(1, "%d\n", workers);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "address") == 0)
        return printf("%p\n", (void *)hit) < 0;
    if (fork() == 0) {
        if (argc > 1) {
            dprintf(1, "ready\n");
            churn();
            _exit(0);
        }
        pid_t grandchild = fork();
        if (grandchild)
            dprintf(1, "ready %d %d\n", getpid(), grandchild);
        work(1000, 0.05);
    }
    wait_for_all();
    return 0;
}
