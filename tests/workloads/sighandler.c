/* A timer signal interrupts interrupted() and spins 0.1 s in handler_work; with any argument it runs on a sigaltstack.
 * Right answer: handler_work < on_signal < signal frame < interrupted < outer < main. */
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

#include "spin.h"

static volatile sig_atomic_t done;
FN void handler_work(void)
{
    SPIN(0.1);
}
FN void on_signal(int s)
{
    handler_work();
    done = s;
}
FN void interrupted(void)
{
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
    sigaction(SIGVTALRM, &sa, NULL);
    /* This timer runs only while the program does, so it cannot expire on the way to `interrupted`. */
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL);
    outer();
    return 0;
}
