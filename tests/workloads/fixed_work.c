/* Uses a set CPU time in each function: fixed_work STEADY_MS VARYING_MS. -DSWAP reorders and clones the functions.
 * Right answer: those times, however busy the machine is. */
#include <stdlib.h>
#include <time.h>

static volatile unsigned long sink;

static double cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

#define WORK(name, symbol)                                                                                             \
    void name(double length) __asm__(symbol);                                                                          \
    __attribute__((noipa)) void name(double length)                                                                    \
    {                                                                                                                  \
        for (double end = cpu_ms() + length; cpu_ms() < end;)                                                          \
            for (int i = 0; i < 200000; i++)                                                                           \
                sink++;                                                                                                \
    }

#ifdef SWAP
WORK(varying, "varying.constprop.0")
WORK(steady, "steady.isra.3")
#else
WORK(steady, "steady")
WORK(varying, "varying")
#endif

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    steady(atof(argv[1]));
    varying(atof(argv[2]));
    return 0;
}
