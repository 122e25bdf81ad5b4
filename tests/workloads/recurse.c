/* Recurses D deep (argv[1]) with about 64 bytes of locals a frame, then spins 0.5 s in leaf.
 * Right answer: leaf under D frames of descend under main, or a stack clearly marked as cut short. */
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
FN void leaf(void)
{
    for (double end = now() + 0.5; now() < end;)
        for (int i = 0; i < 100000; i++)
            sink++;
}
FN void descend(int d)
{
    volatile char pad[64];
    pad[0] = d;
    if (d > 1)
        descend(d - 1);
    else
        leaf();
    sink += pad[0];
}
int main(int argc, char **argv)
{
    descend(argc > 1 ? atoi(argv[1]) : 500);
    return 0;
}
