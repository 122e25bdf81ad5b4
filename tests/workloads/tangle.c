/* Never run: its addresses make up forged stacks. `mix` is always inlined, and `blend` both inlined and called. */
#include <byteswap.h>

#define CALLED __attribute__((noipa))
#define INLINED static inline __attribute__((always_inline))

volatile unsigned sink;

INLINED void mix(void)
{
    sink = sink * 1664525U + 1013904223U;
}

INLINED void blend(void)
{
    sink += 3;
    mix();
}

void (*volatile call_blend)(void) = blend;

CALLED void hash_all(void)
{
    mix();
    sink ^= 5;
}

CALLED void parse_header(void)
{
    blend();
    sink = bswap_32(sink);
}

CALLED void parse_body(void)
{
    sink *= 7;
}

/* The test renames it as glibc's free is named. */
CALLED void release(void)
{
    sink = 0;
}

int main(void)
{
    sink = 1;
    return 0;
}
