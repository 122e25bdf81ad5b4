/* SPDX-License-Identifier: MIT */
/* Calls `brief`, which returns at once, argv[1] times. */
#include <stdlib.h>

static volatile unsigned long sink;

void brief(void);

__attribute__((noinline)) void brief(void)
{
    sink++;
}

int main(int argc, char **argv)
{
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--)
        brief();
    return 0;
}
