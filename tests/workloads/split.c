/* Spins for S seconds (argv[1], default 1). Build with -DSWAP for a second version with the functions reordered.
 * Right answer: 75% in heavy and 25% in light, both called from main. */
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
#define WORK(name, n)                                                                                                  \
    FN void name(void)                                                                                                 \
    {                                                                                                                  \
        for (int i = 0; i < n; i++)                                                                                    \
            sink++;                                                                                                    \
    }
#ifdef SWAP
WORK(light, 100000)
WORK(heavy, 300000)
#else
WORK(heavy, 300000)
WORK(light, 100000)
#endif
int main(int argc, char **argv)
{
    for (double end = now() + (argc > 1 ? atof(argv[1]) : 1); now() < end;) {
        heavy();
        light();
    }
    return 0;
}
