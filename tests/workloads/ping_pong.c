/*
 * ping_pong N: two threads pass a byte through pipes N times, in `ask` and `answer`. Half way, the first also sleeps
 * for 80 ms in `long_nap`. Prints the CPU seconds that they used. Right answer: 2N switches on one CPU.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static int there[2], back[2];
static long rounds;

__attribute__((noipa)) static void ask(void)
{
    char byte = 0;
    if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
        abort();
}

__attribute__((noipa)) static void answer(void)
{
    char byte;
    if (read(there[0], &byte, 1) != 1 || write(back[1], &byte, 1) != 1)
        abort();
}

__attribute__((noipa)) static void long_nap(void)
{
    if (usleep(80000) < 0)
        abort();
}

static void *serve(void *unused)
{
    for (long i = 0; i < rounds; i++)
        answer();
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    if (pipe(there) < 0 || pipe(back) < 0 || pthread_create(&thread, NULL, serve, NULL) != 0)
        return 1;
    for (long i = 0; i < rounds; i++) {
        ask();
        if (i == rounds / 2)
            long_nap();
    }
    pthread_join(thread, NULL);
    printf("%.6f\n", (double)clock() / CLOCKS_PER_SEC);
    return 0;
}
