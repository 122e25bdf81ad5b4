/* moved_text HOW SECONDS [LIBRARY] copies the page of hot_leaf onto other memory at the same address, as loaders for
 * huge pages do, prints a line and runs it. Build the library with -shared -fPIC; then it is the library's page.
 * HOW is `anonymous`, `file` (a deleted one, as with hugetlbfs), `all` (the library's whole code), or `other`, which
 * closes the library, if any, and puts other code there.
 * Right answer: main > hot_middle > hot_leaf. With `other`, JIT code and no hot_leaf.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "spin.h"

#define ALIGNED __attribute__((aligned(65536)))

FN ALIGNED void hot_leaf(long count)
{
    while (count--)
        __asm__ volatile("");
}

FN ALIGNED void hot_middle(void (*leaf)(long), double seconds)
{
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < seconds)
        leaf(1000000);
}

FN ALIGNED static void place(char *at, const char *code, size_t size, int fd)
{
    char *copy = memcpy(malloc(size), code, size);
    if (mmap(at, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0) != at)
        abort();
    memcpy(at, copy, size);
    mprotect(at, size, PROT_READ | PROT_EXEC);
    __builtin___clear_cache(at, at + size);
    free(copy);
}

static void find_mapping(char **start, size_t *size)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[4200], *rest; fgets(line, sizeof line, maps);) {
        uintptr_t from = strtoul(line, &rest, 16), to = strtoul(rest + 1, NULL, 16);
        if ((uintptr_t)*start - from < to - from) {
            *start = (char *)from;
            *size = to - from;
        }
    }
    fclose(maps);
}

int main(int argc, char **argv)
{
    void *library = argc > 3 ? dlopen(argv[3], RTLD_NOW) : NULL;
    char *leaf = library ? dlsym(library, "hot_leaf") : (void *)hot_leaf, *start = leaf;
    size_t size = (size_t)sysconf(_SC_PAGESIZE);
    int fd = strcmp(argv[1], "file") ? -1 : memfd_create("pages", 0);
    if (fd >= 0 && ftruncate(fd, (off_t)size) < 0)
        return 1;
    if (!strcmp(argv[1], "all"))
        find_mapping(&start, &size);
    if (!strcmp(argv[1], "other")) {
        if (library)
            dlclose(library);
        place(start, (const void *)hot_leaf, 64, -1);
    } else {
        place(start, start, size, fd);
    }
    puts("moved");
    fflush(stdout);
    hot_middle((void (*)(long))leaf, strtod(argv[2], NULL));
    sink++;
    return 0;
}
