/* Spins S seconds (argv[1], default 3) in steady, 200 ms in last_words, then writes through NULL in do_crash.
 * Right answer: the last second is 80% steady then 20% last_words, and ends with SIGSEGV in do_crash.
 * It goes by the wall clock, and prints the seconds for which it was kept from running. */
#include <stdio.h>
#include <stdlib.h>

#include "spin.h"

FN void steady(double s)
{
    SPIN_ON(CLOCK_MONOTONIC, s);
}
FN void last_words(void)
{
    SPIN_ON(CLOCK_MONOTONIC, 0.2);
}
FN void do_crash(volatile int *p)
{
    *p = 1;
}
int main(int argc, char **argv)
{
    double start = seconds_on(CLOCK_MONOTONIC) - seconds_on(CLOCK_THREAD_CPUTIME_ID);
    steady(argc > 1 ? atof(argv[1]) : 3);
    last_words();
    dprintf(1, "%f\n", seconds_on(CLOCK_MONOTONIC) - seconds_on(CLOCK_THREAD_CPUTIME_ID) - start);
    do_crash(NULL);
    return 0;
}
