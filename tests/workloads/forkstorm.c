/* Forks N children (argv[1]) one after another; each spins U microseconds (argv[2]) in child_work and exits.
 * Right answer: N * U microseconds in child_work, even when each child lives less than one sampling period. */
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
static volatile unsigned long sink;
static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec * 1e-9;
}
__attribute__((noipa)) void child_work(double s)
{
    for (double end = now() + s; now() < end;)
        for (int i = 0; i < 2000; i++)
            sink++;
}
int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    for (int n = atoi(argv[1]); n--;) {
        pid_t p = fork();
        if (p < 0)
            return 1;
        if (!p) {
            child_work(atoi(argv[2]) * 1e-6);
            _exit(0);
        }
        waitpid(p, NULL, 0);
    }
    return 0;
}
