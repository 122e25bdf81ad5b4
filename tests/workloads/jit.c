/*
 * jit map|dump [await|stay]: a JIT compiler in miniature. It runs "jit_first" for 0.1 s of CPU time, then "jit_second"
 * for 0.2 s at the same address, and announces each in perf-PID.map or in a jitdump. It prints its pid. With "await" it
 * runs neither until a recorder has looked at the file. With "stay" it ends by running jit_second and main by turns,
 * until its input ends.
 */
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "await_look.h"

/* Counts its argument down to 0. */
#ifdef __aarch64__
static const uint32_t loop[] = {0xf1000400, 0x54ffffe1, 0xd65f03c0};
#else
static const uint8_t loop[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};
#endif

static uint64_t now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static FILE *open_dump(void)
{
    char path[32];
    snprintf(path, sizeof path, "jit-%d.dump", getpid());
    FILE *file = fopen(path, "w+");
    if (!file)
        return NULL;
    fwrite((uint32_t[]){0x4a695444, 1, 40, 0, 0, (uint32_t)getpid()}, 4, 6, file);
    fwrite((uint64_t[]){now(CLOCK_MONOTONIC), 0}, 8, 2, file);
    fflush(file);
    return mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file), 0) == MAP_FAILED ? NULL : file;
}

static void announce(FILE *file, int as_dump, const void *code, const char *name)
{
    static uint64_t index;
    size_t name_size = strlen(name) + 1;
    if (as_dump) {
        fwrite((uint32_t[]){0, (uint32_t)(56 + name_size + sizeof loop)}, 4, 2, file);
        fwrite((uint64_t[]){now(CLOCK_MONOTONIC), 0, (uintptr_t)code, (uintptr_t)code, sizeof loop, index++}, 8, 6,
               file);
        fwrite(name, 1, name_size, file);
        fwrite(code, 1, sizeof loop, file);
    } else {
        fprintf(file, "%lx %zx %s\n", (unsigned long)code, sizeof loop, name);
        fflush(file);
    }
}

int main(int argc, char **argv)
{
    char map_path[32];
    snprintf(map_path, sizeof map_path, "/tmp/perf-%d.map", getpid());
    int as_dump = argc > 1 && !strcmp(argv[1], "dump");
    const char *option = argc > 2 ? argv[2] : "";
    FILE *file = as_dump ? open_dump() : fopen(map_path, "w");
    char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!file || code == MAP_FAILED)
        return 1;
    memcpy(code, loop, sizeof loop);
    __builtin___clear_cache(code, code + sizeof loop);
    for (uint64_t round = 1; round <= 2; round++) {
        announce(file, as_dump, code, round == 1 ? "jit_first" : "jit_second");
        if (!strcmp(option, "await"))
            await_look(file);
        for (uint64_t end = now(CLOCK_THREAD_CPUTIME_ID) + round * 100000000; now(CLOCK_THREAD_CPUTIME_ID) < end;)
            ((void (*)(long))code)(1000000);
    }
    printf("%d\n", getpid());
    fflush(NULL);
    while (!strcmp(option, "stay") && poll(&(struct pollfd){0, POLLIN, 0}, 1, 0) == 0) {
        ((void (*)(long))code)(1000000);
        for (volatile int i = 0; i < 300000; i++)
            continue;
    }
    return fclose(file) != 0;
}
