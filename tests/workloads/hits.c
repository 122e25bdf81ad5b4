/* Calls hit() a known number of times, for a breakpoint to count. Build with -no-pie. It prints hit's address first.
 *   hits loop N   For each byte on stdin, calls it N times and prints a line.
 *   hits relay N  Each thread starts the next, up to N, until a byte comes; then each calls it once. Prints how many.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile unsigned long sink;
static atomic_int started, finished, relaying = 1, relay_ended;
static int limit;
static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
static pthread_attr_t small_stack;

__attribute__((noipa)) void hit(void)
{
    sink++;
}

static void *relay(void *unused)
{
    pthread_t next;
    int number = ++started;
    /* The first few come at once, so that attaching takes a while. */
    if (number > 50)
        usleep(200);
    if (number == limit || !relaying || pthread_create(&next, &small_stack, relay, NULL))
        relay_ended = 1;
    pthread_rwlock_rdlock(&gate);
    hit();
    finished++;
    return unused;
}

static int run_relay(void)
{
    pthread_t first;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 128 * 1024);
    pthread_rwlock_wrlock(&gate);
    if (pthread_create(&first, &small_stack, relay, NULL) || getchar() == EOF)
        return 1;
    for (relaying = 0; !relay_ended;)
        usleep(1000);
    pthread_rwlock_unlock(&gate);
    while (finished < started)
        usleep(1000);
    printf("%d\n", finished);
    return 0;
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%p\n", (void *)hit);
    if (argc < 3)
        return 0;
    limit = atoi(argv[2]);
    if (strcmp(argv[1], "relay") == 0)
        return run_relay();
    while (getchar() != EOF) {
        for (int i = 0; i < limit; i++)
            hit();
        puts("done");
    }
    return 0;
}
