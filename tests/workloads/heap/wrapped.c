/* Allocates through wrappers. Right answer: load_index asks for 48 MiB and open_session for 16, all by xmalloc. */
#include <stdlib.h>

#define FN __attribute__((noipa))

static void *volatile kept;

FN static void xmalloc(size_t size)
{
    kept = malloc(size);
}

FN static void PoolAlloc(size_t size)
{
    xmalloc(size);
    kept = NULL;
}

static void rust_write(size_t size) __asm__("_ZN4core3fmt5write17h0123456789abcdefE");
FN static void rust_write(size_t size)
{
    PoolAlloc(size);
    kept = NULL;
}

FN static void load_index(void)
{
    rust_write(48 << 20);
    kept = NULL;
}

FN static void open_session(void)
{
    xmalloc(16 << 20);
    kept = NULL;
}

int main(void)
{
    load_index();
    open_session();
    return 0;
}
