/*
 * Every block is so large that it is sure to be sampled. Right answer, in MiB, live at the end:
 *   before_fork 32, which only the child frees; in_child 48; after_exec 64; holed 40, of a mapping of 64; grown 96;
 *   in_thread 16, though the main thread ends first. before_exec 32 and replaced 32 are allocated, and not live.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define FN __attribute__((noipa))
#define MIB ((size_t)1 << 20)
#define KEEP(name, size)                                                                                               \
    FN static void name(void)                                                                                          \
    {                                                                                                                  \
        kept = malloc((size)*MIB);                                                                                     \
    }
#define MAP(size) mmap(NULL, (size)*MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)

static char *volatile kept;

KEEP(before_fork, 32)
KEEP(in_child, 48)
KEEP(before_exec, 32)
KEEP(after_exec, 64)
KEEP(in_thread, 16)

FN static void holed(void)
{
    kept = MAP(64);
    munmap(kept + 8 * MIB, 16 * MIB);
    munmap(kept + 56 * MIB, 8 * MIB);
}

FN static void replaced(void)
{
    kept = MAP(32);
    kept = mmap(kept, 32 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

FN static void grown(void)
{
    kept = mremap(MAP(1), MIB, 96 * MIB, MREMAP_MAYMOVE);
}

static void *outlive(void *main_thread)
{
    pthread_join(*(pthread_t *)main_thread, NULL);
    in_thread();
    return NULL;
}

int main(int argc, char **argv)
{
    static pthread_t main_thread, thread;
    if (argc > 1) {
        after_exec();
        return 0;
    }
    before_fork();
    if (!fork()) {
        free(kept);
        in_child();
        _exit(0);
    }
    if (!fork()) {
        before_exec();
        execl(argv[0], argv[0], "again", NULL);
    }
    while (wait(NULL) > 0) {
    }
    holed();
    replaced();
    grown();
    main_thread = pthread_self();
    pthread_create(&thread, NULL, outlive, &main_thread);
    pthread_exit(NULL);
}
