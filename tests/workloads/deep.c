/* Stacks that no copy holds. "frame": one frame of 512 KiB, as in rustc. "steps": 200 frames of 1 KiB, entered slowly,
 * first from `one` and then from `other`. Right answer: leaf under those callers, the outer ones inferred. */
#include <string.h>

#include "spin.h"

FN void leaf(double seconds)
{
    SPIN(seconds);
}
FN void giant(void)
{
    char pad[512 << 10];
    memset(pad, 1, sizeof pad);
    leaf(0.6);
    __asm__ volatile("" : : "r"(pad) : "memory");
}
FN void descend(int depth, void (*bottom)(void))
{
    volatile char pad[1000];
    pad[0] = 1;
    if (depth % 4 == 0)
        SPIN(0.002);
    if (depth > 1)
        descend(depth - 1, bottom);
    else
        bottom();
    sink += pad[0];
}
FN void under_one(void)
{
    SPIN(0.05);
}
FN void under_other(void)
{
    SPIN(0.05);
}
FN void one(void)
{
    descend(200, under_one);
    sink++;
}
FN void other(void)
{
    descend(200, under_other);
    sink++;
}
int main(int argc, char **argv)
{
    if (argc > 1 && !strcmp(argv[1], "frame")) {
        giant();
    } else {
        one();
        other();
    }
    return 0;
}
