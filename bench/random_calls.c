/* SPDX-License-Identifier: MIT */
/* random_calls SECONDS: 32,768 functions call each other at random, up to 24 deep. Almost no two stacks are alike. */
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

typedef uint64_t function(uint64_t seed, unsigned depth);
extern function *const functions[1 << 15];

#define EIGHT(M, n) M(n##0) M(n##1) M(n##2) M(n##3) M(n##4) M(n##5) M(n##6) M(n##7)
#define EIGHT2(M, n)                                                                                                   \
    EIGHT(M, n##0)                                                                                                     \
    EIGHT(M, n##1) EIGHT(M, n##2) EIGHT(M, n##3) EIGHT(M, n##4) EIGHT(M, n##5) EIGHT(M, n##6) EIGHT(M, n##7)
#define EIGHT3(M, n)                                                                                                   \
    EIGHT2(M, n##0)                                                                                                    \
    EIGHT2(M, n##1) EIGHT2(M, n##2) EIGHT2(M, n##3) EIGHT2(M, n##4) EIGHT2(M, n##5) EIGHT2(M, n##6) EIGHT2(M, n##7)
#define EIGHT4(M, n)                                                                                                   \
    EIGHT3(M, n##0)                                                                                                    \
    EIGHT3(M, n##1) EIGHT3(M, n##2) EIGHT3(M, n##3) EIGHT3(M, n##4) EIGHT3(M, n##5) EIGHT3(M, n##6) EIGHT3(M, n##7)
#define EIGHT5(M, n)                                                                                                   \
    EIGHT4(M, n##0)                                                                                                    \
    EIGHT4(M, n##1) EIGHT4(M, n##2) EIGHT4(M, n##3) EIGHT4(M, n##4) EIGHT4(M, n##5) EIGHT4(M, n##6) EIGHT4(M, n##7)

#define DEFINE(n)                                                                                                      \
    static uint64_t function_##n(uint64_t seed, unsigned depth)                                                        \
    {                                                                                                                  \
        seed = seed * 6364136223846793005 + (n);                                                                       \
        return depth ? functions[seed >> 49](seed, depth - 1) ^ seed : seed;                                           \
    }
#define LIST(n) function_##n,

EIGHT5(DEFINE, 0)
function *const functions[] = {EIGHT5(LIST, 0)};

int main(int argc, char **argv)
{
    uint64_t seed = (uint64_t)time(NULL) ^ (uintptr_t)&seed;
    for (clock_t end = (argc > 1 ? strtol(argv[1], NULL, 10) : 1) * CLOCKS_PER_SEC; clock() < end;)
        for (unsigned i = 0; i < 10000; i++)
            seed += functions[seed >> 49](seed + i, i % 24);
    return 0;
}
