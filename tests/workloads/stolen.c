/* Reads the clock for S seconds (argv[1]), and prints the share of that time which fell in no gap of over 1 us.
 * Right answer: 1, less what interrupts and other tasks took. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
static long long now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1000000000LL + t.tv_nsec;
}
int main(int argc, char **argv)
{
    long long start = now(), last = start, stolen = 0, length = (argc > 1 ? atof(argv[1]) : 1) * 1e9;
    while (last - start < length) {
        long long time = now();
        stolen += time - last > 1000 ? time - last : 0;
        last = time;
    }
    printf("%f\n", 1 - (double)stolen / (last - start));
    return 0;
}
