/* churn KIND ROUNDS SPINS [LIBRARY] maps code, runs it and unmaps it, ROUNDS times for each line of its input, which
 * it answers with a line; with 0 rounds, for ever. Build the library with -shared -fPIC -DLIBRARY.
 *   pages      anonymous memory, each time at a new address
 *   copies     a copy of the library under a new name, which is deleted once it has run
 *   builds     the same, each with a build id of its own (link with -Wl,--build-id=0x636875726e206275696c642069642e2e)
 * Right answer: the program does not grow, so no recorder may. Samples in a library are in main > passing.
 */
#define _GNU_SOURCE
#include "spin.h"

FN __attribute__((aligned(64))) void passing(long count)
{
    while (count--)
        __asm__ volatile("");
}

#ifndef LIBRARY
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static char library[1 << 20];
static size_t library_size;

static inline void run_page(long round, long spins)
{
    size_t size = (size_t)sysconf(_SC_PAGESIZE);
    char *page = mmap((char *)(1L << 36) + 2 * size * (size_t)round, size, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, (const void *)passing, 64);
    __builtin___clear_cache(page, page + 64);
    ((void (*)(long))page)(spins);
    munmap(page, size);
}

static void *load_copy(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT, 0755);
    if (write(fd, library, library_size) < 0)
        abort();
    close(fd);
    return dlopen(path, RTLD_NOW);
}

int main(int argc, char **argv)
{
    long rounds = strtol(argv[2], NULL, 10), spins = strtol(argv[3], NULL, 10), round = 0;
    library_size = argc > 4 ? (size_t)read(open(argv[4], O_RDONLY), library, sizeof library) : 0;
    char *id = strcmp(argv[1], "builds") ? NULL : memmem(library, library_size, "churn build id..", 16), path[64];
    while (!rounds || fgets(path, sizeof path, stdin)) {
        for (long i = 0; !rounds || i < rounds; i++, round++) {
            if (!library_size) {
                run_page(round, spins);
                continue;
            }
            if (id)
                memcpy(id, &round, sizeof round);
            snprintf(path, sizeof path, "./passing-%ld.so", round);
            void *loaded = load_copy(path);
            ((void (*)(long))dlsym(loaded, "passing"))(spins);
            unlink(path);
            dlclose(loaded);
        }
        puts("done");
        fflush(stdout);
    }
    return 0;
}
#endif
