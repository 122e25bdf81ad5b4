/* Runs seven threads in turn, 0.1 s each in named_work, with awkward names (space, ';', quotes, newline, non-UTF-8,
 * empty). Right answer: seven equal threads, and every output format still parses with each name recoverable. */
#include <pthread.h>
#include <sys/prctl.h>

#include "spin.h"

FN void named_work(void)
{
    SPIN(0.1);
}
static void *run(void *name)
{
    prctl(PR_SET_NAME, name);
    named_work();
    return NULL;
}
int main(void)
{
    char *names[] = {"pool 1 2", "a;b;c", "q\"uo'te\\", "new\nline", "bad\xff\xfe", "caf\xc3\xa9", ""};
    for (int i = 0; i < 7; i++) {
        pthread_t t;
        pthread_create(&t, NULL, run, names[i]);
        pthread_join(t, NULL);
    }
    return 0;
}
