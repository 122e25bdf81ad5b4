/* Recurses D deep (argv[1]) with about 64 bytes of locals a frame, then spins 0.3 s in leaf.
 * Right answer: leaf under D frames of descend under main, or a stack clearly marked as cut short. */
#include <stdlib.h>

#include "spin.h"

FN void leaf(void)
{
    SPIN(0.3);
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
