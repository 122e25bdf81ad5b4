/* Starts N threads (argv[1]) that sleep, and spins in busy for S seconds (argv[2]).
 * Right answer: attaching works whatever N is, and nearly all CPU time is in busy on the main thread. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
static volatile unsigned long sink;
static void *idle(void *a)
{
    for (;;)
        pause();
    return a;
}
__attribute__((noipa)) void busy(int s)
{
    for (time_t end = time(0) + s; time(0) < end;)
        for (int i = 0; i < 100000; i++)
            sink++;
}
int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    pthread_attr_t a;
    pthread_t t;
    pthread_attr_init(&a);
    pthread_attr_setstacksize(&a, 65536);
    for (int n = atoi(argv[1]); n--;)
        if (pthread_create(&t, &a, idle, NULL))
            return 1;
    busy(atoi(argv[2]));
    return 0;
}
