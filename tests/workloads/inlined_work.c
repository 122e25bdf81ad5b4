/* Spins for 0.2 s of CPU time. Right answer: nearly all of it in inner, inlined into middle, inlined into outer. */
#include <time.h>
static volatile unsigned long sink;
static inline __attribute__((always_inline)) void inner(void)
{
    for (int i = 0; i < 300000; i++)
        sink++;
}
static inline __attribute__((always_inline)) void middle(void)
{
    inner();
}
__attribute__((noipa)) void outer(void)
{
    middle();
}
int main(void)
{
    while (clock() < CLOCKS_PER_SEC / 5)
        outer();
    return 0;
}
