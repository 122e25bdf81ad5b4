/* SPDX-License-Identifier: MIT */
/*
 * A program with USDT markers. With -DSEMAPHORES they have semaphores, and with -DLIBRARY it is a library.
 *   markers once     each marker a known number of times, in the main thread, a new thread and a child
 *   markers serve    for each line of its input, "MILLISECONDS TEXT", a request; "burst" counts quick ones for a second
 */
#ifdef SEMAPHORES
#define _SDT_HAS_SEMAPHORES 1 /* NOLINT */
#endif
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sdt.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef LIBRARY
void in_library(void);

void in_library(void)
{
    DTRACE_PROBE1(plugin, call, "from the library");
}
#else
void in_library(void) __attribute__((weak));

#ifdef SEMAPHORES
#define SEMAPHORE(name) volatile unsigned short shop_##name##_semaphore __attribute__((section(".probes")))
SEMAPHORE(start);
SEMAPHORE(done);
SEMAPHORE(order);
SEMAPHORE(kinds);
SEMAPHORE(guarded);
#define IS_WATCHED(name) shop_##name##_semaphore
#else
#define IS_WATCHED(name) 1
#endif

int stock[4] = {1, 2, -77, 4};

__attribute__((noinline)) static void order(const char *item, int count)
{
    DTRACE_PROBE2(shop, order, item, count);
}

__attribute__((noinline)) static void kinds(int8_t tiny, uint16_t small, int64_t large, const int *held, double real)
{
    static const unsigned char noise[] = {1, 200, 3, 0};
    DTRACE_PROBE7(shop, kinds, tiny, small, large, held[1], stock[2], real, &noise[0]);
}

static void *in_thread(void *unused)
{
    order("from a thread", 2);
    return unused;
}

static void once(int one)
{
    pthread_t thread;
    order("caf\xc3\xa9 \x1b[31m<b>\"red\"\nand long", -one);
    DTRACE_PROBE2(shop, order, NULL, 7);
    kinds((int8_t)(-5 * one), (uint16_t)(65000 * one), -5000000000 * one, &stock[one - 1], one / 2.0);
    stock[2] += one;
    if (IS_WATCHED(guarded))
        DTRACE_PROBE(shop, guarded);
    if (in_library)
        in_library();
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
    if (fork() == 0) {
        order("from a child", 3);
        _exit(0);
    }
    wait(NULL);
}

/* The text is gone by the end, as a real request's would be. */
__attribute__((noinline)) static void request(char *text, long milliseconds)
{
    DTRACE_PROBE1(shop, start, text);
    *text = '\0';
    if (milliseconds)
        nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
    DTRACE_PROBE(shop, done);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void burst(char *text)
{
    long count = 0;
    for (double end = now() + 1; now() < end; count++)
        request(text, 0);
    fprintf(stderr, "%ld\n", count);
}

static void serve(void)
{
    for (char line[8192], *text;
         printf("%d\n", IS_WATCHED(guarded)) && !fflush(stdout) && fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "\n")] = '\0';
        long milliseconds = strtol(line, &text, 10);
        if (strcmp(line, "burst") != 0)
            request(text + (*text == ' '), milliseconds);
        else
            burst(line);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "serve") == 0)
        serve();
    else
        once(argc > 0);
    return 0;
}
#endif
