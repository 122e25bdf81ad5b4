/* A program with an allocator linked into it, which never frees. It allocates 4 MiB. */
#include <stddef.h>

static _Alignas(16) char arena[8 << 20];
static size_t used;

void *malloc(size_t size);
void free(void *block);

__attribute__((noipa)) void *malloc(size_t size)
{
    used += (size + 15) / 16 * 16;
    return arena + sizeof arena - used;
}

void free(void *block)
{
    (void)block;
}

int main(void)
{
    return !malloc(4 << 20);
}
