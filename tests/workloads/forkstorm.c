/* Forks N children (argv[1]) one after another; each spins U microseconds (argv[2]) in child_work and exits.
 * Right answer: N * U microseconds in child_work, even when each child lives less than one sampling period. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

FN void child_work(double s)
{
    SPIN(s);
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
