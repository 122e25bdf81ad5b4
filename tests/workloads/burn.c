/* Uses S seconds (argv[1]) of CPU time however busy the machine is, and prints a line before and after.
 * Right answer: 75% in heavy and 25% in light, both called from main. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static volatile unsigned long sink;
/* It changes each round, so that the rounds cannot fall into step with the samples. */
static int length;

__attribute__((noipa)) static void heavy(void)
{
    for (int i = 0; i < 3 * length; i++)
        __asm__ volatile("");
    sink++;
}

__attribute__((noipa)) static void light(void)
{
    for (int i = 0; i < length; i++)
        __asm__ volatile("");
    sink++;
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("started");
    for (unsigned state = 1; argc > 1 && (double)clock() < atof(argv[1]) * CLOCKS_PER_SEC;) {
        length = 50000 + rand_r(&state) % 100000;
        heavy();
        light();
    }
    puts("finished");
    return 0;
}
