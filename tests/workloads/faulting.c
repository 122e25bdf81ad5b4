/* Does nothing but take page faults, under 40 KiB of stack, for S seconds of CPU time (argv[1]).
 * Right answer: the number of faults, which it prints, is nearly the same under a flight recorder. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "spin.h"

#define PAGES 256
#define PAGE 4096

int main(int argc, char **argv)
{
    volatile char depth[40 << 10];
    for (size_t i = 0; i < sizeof depth; i++)
        depth[i] = 1;
    volatile char *pages = mmap(NULL, PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    long faults = 0;
    for (double seconds = argc > 1 ? atof(argv[1]) : 1; seconds_on(CLOCK_THREAD_CPUTIME_ID) < seconds;
         faults += PAGES) {
        for (int i = 0; i < PAGES; i++)
            pages[i * PAGE] = 1;
        madvise((void *)pages, PAGES * PAGE, MADV_DONTNEED);
    }
    printf("%ld\n", faults);
    return 0;
}
