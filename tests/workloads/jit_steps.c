/*
 * jit_steps map|dump|none STEP...: a JIT compiler that does as it is told, and prints "PID ADDRESS" whenever it maps
 * code or forks. Each sample in its code belongs to the function last announced there in that process, or before the
 * fork in its parent.
 *
 *   anon, shm, memfd, file   map the code area in that way      +NAME      announce a function at the current slot
 *   @N       go to slot N                                       run        run the slot for 0.1 s of CPU time
 *   fork     go on as a child; the parent takes up after "exit" exit       end the child
 *   await    wait until a recorder has looked at the file       wait       wait for a line of input
 *   exec     start again with the remaining steps               user=UID   give up root
 *   reuse=N  announce and run N functions over 16,384 slots     fresh=N    the same, never using a slot twice
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "await_look.h"

#define AREA ((char *)0x7e0000000000)
#define AREA_SIZE (1 << 20)
#define SLOT_SIZE 64

/* Keeps a frame record, and counts its argument down to 0. */
#ifdef __aarch64__
static const uint32_t loop[] = {0xa9bf7bfd, 0x910003fd, 0xf1000400, 0x54ffffe1, 0xa8c17bfd, 0xd65f03c0};
#else
static const uint8_t loop[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0xff, 0xcf, 0x75, 0xfb, 0x5d, 0xc3};
#endif

static const char *form;
static FILE *file;

static uint64_t now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void need(int good)
{
    if (!good) {
        perror("jit_steps");
        exit(1);
    }
}

static void introduce(void)
{
    printf("%d %lx\n", getpid(), (unsigned long)AREA);
    fflush(stdout);
}

static void map_area(const char *kind)
{
    int fd = !strcmp(kind, "shm")     ? shm_open("/ringside-jit-steps", O_RDWR | O_CREAT, 0600)
             : !strcmp(kind, "memfd") ? memfd_create("code", MFD_CLOEXEC)
             : !strcmp(kind, "file")  ? open("code.cache", O_RDWR | O_CREAT, 0600)
                                      : -1;
    shm_unlink("/ringside-jit-steps");
    need(!strcmp(kind, "anon") || ftruncate(fd, AREA_SIZE) == 0);
    int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
    need(mmap(AREA, AREA_SIZE, PROT_READ | PROT_EXEC | (fd < 0 ? PROT_WRITE : 0), flags | MAP_FIXED, fd, 0) == AREA);
    char *writable = fd < 0 ? AREA : mmap(NULL, AREA_SIZE, PROT_READ | PROT_WRITE, flags, fd, 0);
    for (size_t at = 0; at < AREA_SIZE; at += SLOT_SIZE)
        memcpy(writable + at, loop, sizeof loop);
    __builtin___clear_cache(AREA, AREA + AREA_SIZE);
    introduce();
}

static void open_file(int as_dump)
{
    char path[32];
    snprintf(path, sizeof path, as_dump ? "jit-%d.dump" : "/tmp/perf-%d.map", getpid());
    need((file = fopen(path, "w+")) != NULL);
    if (!as_dump)
        return;
    fwrite((uint32_t[]){0x4a695444, 1, 40, 0, 0, (uint32_t)getpid()}, 4, 6, file);
    fwrite((uint64_t[]){now(CLOCK_MONOTONIC), 0}, 8, 2, file);
    fflush(file);
    need(mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file), 0) != MAP_FAILED);
}

static void announce(const char *code, const char *name)
{
    static uint64_t index;
    int as_dump = !strcmp(form, "dump");
    if (!strcmp(form, "none"))
        return;
    if (!file)
        open_file(as_dump);
    if (as_dump) {
        uint64_t ids = (uint64_t)getpid() << 32 | (uint32_t)getpid();
        fwrite((uint32_t[]){0, (uint32_t)(56 + strlen(name) + 1 + sizeof loop)}, 4, 2, file);
        fwrite((uint64_t[]){now(CLOCK_MONOTONIC), ids, (uintptr_t)code, (uintptr_t)code, sizeof loop, index++}, 8, 6,
               file);
        fwrite(name, 1, strlen(name) + 1, file);
        fwrite(loop, 1, sizeof loop, file);
    } else {
        fprintf(file, "%lx %zx %s\n", (unsigned long)code, sizeof loop, name);
    }
    fflush(file);
}

/* The first slot keeps its function, and gets half of the time. */
static void churn(long count, int is_fresh)
{
    for (long i = 0; i < count; i++) {
        char name[128], *code = AREA + (1 + i % (AREA_SIZE / SLOT_SIZE - 1)) * SLOT_SIZE;
        snprintf(name, sizeof name, "JS:*generated_%ld /srv/app/node_modules/some/long/path/index.js:12:34", i);
        announce(is_fresh ? AREA + AREA_SIZE + i * SLOT_SIZE : code, name);
        ((void (*)(long))code)(40000);
        ((void (*)(long))AREA)(40000);
    }
}

/* Returns the last step that the parent skips, or `step` in the child. */
static char **split(char **step)
{
    pid_t child = fork();
    need(child >= 0);
    if (!child) {
        file = NULL;
        introduce();
        return step;
    }
    for (int depth = 0; (depth += !strcmp(*step, "fork") - !strcmp(*step, "exit")) > 0;)
        step++;
    return step;
}

int main(int argc, char **argv)
{
    char *code = AREA, line[16];
    need(argc > 2);
    form = argv[1];
    for (char **step = argv + 2; *step; step++) {
        if (**step == '+') {
            announce(code, *step + 1);
        } else if (**step == '@') {
            code = AREA + atol(*step + 1) * SLOT_SIZE;
        } else if (!strcmp(*step, "run")) {
            for (uint64_t end = now(CLOCK_THREAD_CPUTIME_ID) + 100000000; now(CLOCK_THREAD_CPUTIME_ID) < end;)
                ((void (*)(long))code)(1000000);
        } else if (!strcmp(*step, "fork")) {
            step = split(step);
        } else if (!strcmp(*step, "exit")) {
            break;
        } else if (!strcmp(*step, "await")) {
            await_look(file);
        } else if (!strcmp(*step, "wait")) {
            need(fgets(line, sizeof line, stdin) || feof(stdin));
        } else if (!strcmp(*step, "exec")) {
            step[0] = argv[1];
            step[-1] = argv[0];
            need(execv(argv[0], step - 1) == 0);
        } else if (!strncmp(*step, "user=", 5)) {
            need(setuid((uid_t)atol(*step + 5)) == 0);
        } else if (strchr(*step, '=')) {
            churn(atol(strchr(*step, '=') + 1), **step == 'f');
        } else {
            map_area(*step);
        }
    }
    while (wait(NULL) > 0)
        continue;
    return 0;
}
