/* SPDX-License-Identifier: MIT */
/* The program in these recordings: it spins in two functions, through an inlined one, and sleeps between them. */
#include <unistd.h>

static volatile unsigned long sink;

static inline __attribute__((always_inline)) void spin(unsigned long turns)
{
    while (turns--)
        sink++;
}

static __attribute__((noipa)) void heavy(void)
{
    spin(30000000);
}

static __attribute__((noipa)) void light(void)
{
    spin(10000000);
}

int main(void)
{
    heavy();
    usleep(20000);
    light();
    return 0;
}
