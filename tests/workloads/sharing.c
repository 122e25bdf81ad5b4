/* SPDX-License-Identifier: MIT */
/* Two threads write neighbouring counters, so they fight over one cache line. Then it touches each page of a table. */
#include <pthread.h>
#include <stdlib.h>

struct {
    _Alignas(64) volatile long produced;
    volatile long consumed;
} counters;
_Alignas(64) volatile long rounds = 1000;
const char greeting[64] = "read-only";
_Alignas(4096) volatile char table[16][4096];

__attribute__((noinline)) void *produce(void *unused)
{
    for (long i = 0; i < rounds; i++)
        counters.produced++;
    return unused;
}

__attribute__((noinline)) void *consume(void *unused)
{
    for (long i = 0; i < rounds; i++)
        counters.consumed++;
    return unused;
}

__attribute__((noinline)) void fill(void)
{
    for (int page = 0; page < 16; page++)
        table[page][8] = 1;
}

int main(int argc, char **argv)
{
    pthread_t producer;
    if (argc > 1)
        rounds = strtol(argv[1], NULL, 10);
    if (pthread_create(&producer, NULL, produce, NULL))
        return 1;
    consume(NULL);
    fill();
    return pthread_join(producer, NULL);
}
