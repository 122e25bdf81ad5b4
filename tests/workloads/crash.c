/* Spins S seconds (argv[1], default 3) in steady, 200 ms in last_words, then writes through NULL in do_crash.
 * Right answer: the last second is 80% steady then 20% last_words, and ends with SIGSEGV in do_crash. */
#include <stdlib.h>
#include <time.h>
#define FN __attribute__((noipa))
static volatile unsigned long sink;
static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec * 1e-9;
}
#define SPIN(s)                                                                                                        \
    for (double end = now() + (s); now() < end;)                                                                       \
        for (int i = 0; i < 20000; i++)                                                                                \
    sink++
FN void steady(double s)
{
    SPIN(s);
}
FN void last_words(void)
{
    SPIN(0.2);
}
FN void do_crash(volatile int *p)
{
    *p = 1;
}
int main(int argc, char **argv)
{
    steady(argc > 1 ? atof(argv[1]) : 3);
    last_words();
    do_crash(NULL);
    return 0;
}
