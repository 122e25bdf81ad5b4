/*
 * service STEPS [touch]: each step takes 5 ms or more, after which it prints its number. It ends with its input.
 * Right answer: at_start holds 64 MiB, and turn_over at most 32 MiB. Only leak keeps growing, by 1 MiB a step.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FN __attribute__((noipa))

static void *volatile kept;

FN static void at_start(void)
{
    kept = malloc(64 << 20);
}

FN static void turn_over(void)
{
    static void *cache[8];
    int slot = rand() % 8;
    free(cache[slot]);
    cache[slot] = malloc(4 << 20);
}

FN static void leak(int touches)
{
    for (int i = 0; i < 16; i++) {
        kept = malloc(64 << 10);
        memset(kept, 1, touches ? 64 << 10 : 0);
    }
}

int main(int argc, char **argv)
{
    at_start();
    for (int step = 1; step <= atoi(argv[1]); step++) {
        turn_over();
        leak(argc > 2);
        usleep(5000);
        dprintf(STDOUT_FILENO, "%d\n", step);
    }
    return read(STDIN_FILENO, &(char){0}, 1) < 0;
}
