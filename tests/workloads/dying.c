/* Spins briefly in alive, waits for a line or the end of its input, and dies as argv[1] says.
 * Right answer: the signal, and the stack at which it came, that each function's name gives. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#define FN __attribute__((noipa))
static volatile unsigned long sink;
static void (*volatile nowhere)(void);
FN void alive(void)
{
    while (clock() < CLOCKS_PER_SEC / 20)
        for (int i = 0; i < 20000; i++)
            sink++;
}
FN void *segv(void *pointer)
{
    *(volatile int *)pointer = 1;
    return pointer;
}
FN void aborts(void)
{
    abort();
}
FN void calls_null(void)
{
    nowhere();
    sink++;
}
FN void overflows(void)
{
    overflows();
    sink++;
}
FN void terminates(void)
{
    raise(SIGTERM);
    sink++;
}
FN void raises_again(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}
FN void recovers(int number)
{
    _exit(number == SIGSEGV ? 5 : 1);
}
FN void in_threads(int count)
{
    pthread_t thread;
    for (int i = 0; i < count; i++)
        pthread_create(&thread, NULL, segv, NULL);
    pthread_join(thread, NULL);
}
/* The child's SIGCHLD is ignored, and so must not interrupt the wait. */
FN int waits_undisturbed(void)
{
    struct epoll_event event;
    if (!fork())
        usleep(20000), _exit(0);
    return epoll_wait(epoll_create1(0), &event, 1, 200) < 0 ? errno : 0;
}
/* The child too waits for a line or the end of the input. */
FN int has_child(void (*fate)(void))
{
    if (!fork())
        dprintf(1, "forked\n"), getchar(), fate();
    return wait(NULL) < 0;
}
int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    alive();
    puts("ready");
    fflush(stdout);
    getchar();
    if (!strcmp(how, "raises_again") || !strcmp(how, "recovers"))
        signal(SIGSEGV, how[1] == 'a' ? raises_again : recovers), segv(NULL);
    else if (!strcmp(how, "segv"))
        segv(NULL);
    else if (!strcmp(how, "aborts"))
        aborts();
    else if (!strcmp(how, "calls_null"))
        calls_null();
    else if (!strcmp(how, "overflows"))
        overflows();
    else if (!strcmp(how, "terminates"))
        terminates();
    else if (!strcmp(how, "thread") || !strcmp(how, "threads"))
        in_threads(how[6] ? 8 : 1);
    else if (!strcmp(how, "child_aborts") || !strcmp(how, "child_terminates"))
        return has_child(how[6] == 'a' ? aborts : terminates);
    else if (!strcmp(how, "waits"))
        return waits_undisturbed();
    return 0;
}
