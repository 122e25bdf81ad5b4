/* Dies at once as argv[1] says, or with argv[2] does so in a "thread" or a "child", or after a line of "input".
 * Right answer: the signal comes in the function of that name. Those that begin with after_ first handle a fault, or
 * make one that is completed, in decoy(), which is not their crash. */
#include <assert.h>
#include <glob.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "spin.h"

#define PAGE 65536
static volatile int zero;
static sigjmp_buf recovery;

FN void decoy(volatile char *pointer)
{
    *pointer = 1;
}
static char *fresh_pages(size_t size)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
static void recover(int number)
{
    siglongjmp(recovery, number);
}
/* Twice, so that the last one is followed by no fault of first use. */
static void handle_faults(void (*then)(void))
{
    for (volatile int i = 0; i < 2; i++) {
        signal(SIGSEGV, recover);
        if (!sigsetjmp(recovery, 1))
            decoy(NULL);
        signal(SIGSEGV, SIG_DFL);
        then();
        kill(getpid(), i ? SIGSEGV : 0);
    }
}
static void runs(void)
{
    SPIN_ON(CLOCK_THREAD_CPUTIME_ID, 0.03);
}
static void sleeps(void)
{
    usleep(400000);
}
static void storm(double seconds)
{
    char *pages = fresh_pages(256 * PAGE);
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < seconds) {
        for (int i = 0; i < 256; i++)
            decoy(pages + i * PAGE);
        madvise(pages, 256 * PAGE, MADV_DONTNEED);
    }
}

FN void segv(void)
{
    *(volatile int *)(long)zero = 1;
}
FN void bus(void)
{
    *(volatile char *)mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, fileno(tmpfile()), 0) = 1;
}
FN void aborts(void)
{
    abort();
}
FN void asserts(void)
{
    assert(zero);
}
FN void overflows(void)
{
    volatile char frame[1000];
    frame[0] = 0;
    overflows();
    frame[0]++;
}
FN void traps(void)
{
    __builtin_trap();
}
FN void after_completed_fault(void)
{
    kill(getpid(), 0);
    decoy(fresh_pages(PAGE));
    kill(getpid(), SIGSEGV);
}
FN void after_running(void)
{
    handle_faults(runs);
}
FN void after_sleeping(void)
{
    handle_faults(sleeps);
}
FN void after_other_raise(void)
{
    raise(SIGWINCH);
    kill(getpid(), SIGABRT);
}
FN void segv_when_calm(void)
{
    storm(0.8);
    sleeps();
    segv();
    zero++;
}
FN void after_storm(void)
{
    storm(0.1);
    kill(getpid(), SIGSEGV);
}
FN void raises_often(void)
{
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < 0.3)
        raise(SIGWINCH);
    segv();
    zero++;
}

#define FATE(name)                                                                                                     \
    {                                                                                                                  \
#name, name                                                                                                    \
    }
static const struct {
    const char *name;
    void (*function)(void);
} fates[] = {FATE(segv),
             FATE(bus),
             FATE(aborts),
             FATE(asserts),
             FATE(traps),
             FATE(overflows),
             FATE(after_completed_fault),
             FATE(after_running),
             FATE(after_sleeping),
             FATE(after_other_raise),
             FATE(segv_when_calm),
             FATE(after_storm),
             FATE(raises_often)};

FN void *dies(void *how)
{
    for (size_t i = 0; i < sizeof fates / sizeof *fates; i++)
        if (!strcmp(how, fates[i].name))
            fates[i].function();
    return NULL;
}

int main(int argc, char **argv)
{
    const char *where = argc > 2 ? argv[2] : "";
    pthread_t thread;
    if (!strcmp(where, "input"))
        getchar();
    if (!strcmp(where, "thread"))
        return pthread_create(&thread, NULL, dies, argv[1]) || pthread_join(thread, NULL);
    if (strcmp(where, "child") != 0 || !fork())
        return dies(argv[1]) != NULL;
    /* The child is left unreaped until the recorder has learnt how it ended. */
    for (glob_t snapshots; glob("d/*.data", 0, NULL, &snapshots) == GLOB_NOMATCH;)
        usleep(5000);
    return 0;
}
