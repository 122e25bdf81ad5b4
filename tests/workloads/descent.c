/* Spins for 50 ms, or argv[2] seconds, beneath D frames (argv[1]) of about 64 bytes. With 0, the frame pointer
 * meanwhile points at data. Right answer: leaf under D frames of descend under main. */
#include <stdlib.h>

#include "spin.h"

static double duration = 0.05;

FN void leaf(void)
{
    SPIN(duration);
}

FN void mislead(void)
{
    void *data[2] = {NULL, (void *)0x123456};
    for (double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.05; seconds_on(CLOCK_THREAD_CPUTIME_ID) < end;) {
        long left = 1000000;
#if defined(__x86_64__)
        __asm__ volatile("xchg %1, %%rbp; 1: dec %0; jnz 1b; xchg %1, %%rbp" : "+r"(left) : "r"(data) : "memory");
#elif defined(__aarch64__)
        __asm__ volatile("mov x9, x29; mov x29, %1; 1: subs %0, %0, 1; bne 1b; mov x29, x9"
                         : "+r"(left)
                         : "r"(data)
                         : "x9", "cc", "memory");
#endif
    }
}

FN void descend(int depth)
{
    volatile char pad[64];
    pad[0] = (char)depth;
    if (depth > 1)
        descend(depth - 1);
    else
        leaf();
    sink += pad[0];
}

int main(int argc, char **argv)
{
    int depth = argc > 1 ? atoi(argv[1]) : 0;
    if (argc > 2)
        duration = atof(argv[2]);
    if (depth)
        descend(depth);
    else
        mislead();
    return 0;
}
