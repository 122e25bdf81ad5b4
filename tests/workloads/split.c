/* Uses S seconds of CPU time (argv[1], default 1). Build with -DSWAP for a second version with the functions reordered.
 * Right answer: 75% in heavy and 25% in light, both called from main. */
#include <stdlib.h>

#include "spin.h"

/* It changes each round, so that the rounds cannot fall into step with the samples. */
static int length;

#define WORK(name, n)                                                                                                  \
    FN __attribute__((aligned(64))) void name(void)                                                                    \
    {                                                                                                                  \
        for (int i = 0; i < (n)*length; i++)                                                                           \
            sink++;                                                                                                    \
    }
#ifdef SWAP
WORK(light, 1)
WORK(heavy, 3)
#else
WORK(heavy, 3)
WORK(light, 1)
#endif
int main(int argc, char **argv)
{
    double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + (argc > 1 ? atof(argv[1]) : 1);
    for (unsigned state = 1; seconds_on(CLOCK_THREAD_CPUTIME_ID) < end;) {
        length = 50000 + rand_r(&state) % 100000;
        heavy();
        light();
    }
    return 0;
}
