/* A timer signal interrupts interrupted() and spins 0.5 s in handler_work; with any argument it runs on a sigaltstack.
 * Right answer: handler_work < on_signal < signal frame < interrupted < outer < main. */
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#define FN __attribute__((noipa))
static volatile unsigned long sink;
static volatile sig_atomic_t done;
static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec * 1e-9;
}
FN void handler_work(void)
{
    for (double end = now() + 0.5; now() < end;)
        for (int i = 0; i < 100000; i++)
            sink++;
}
FN void on_signal(int s)
{
    handler_work();
    done = s;
}
FN void interrupted(void)
{
    now();
    while (!done)
        sink++;
}
FN void outer(void)
{
    interrupted();
    sink++;
}
int main(int argc, char **argv)
{
    struct sigaction sa = {.sa_handler = on_signal};
    if (argc > 1) {
        stack_t s = {.ss_sp = malloc(1 << 16), .ss_size = 1 << 16};
        sigaltstack(&s, NULL);
        sa.sa_flags = SA_ONSTACK;
    }
    sigaction(SIGALRM, &sa, NULL);
    ualarm(10000, 0);
    outer();
    return 0;
}
