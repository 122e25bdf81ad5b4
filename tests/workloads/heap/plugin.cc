// A library with its own operator new, for a C program to open. uses_its_own gives 1, as it does with no sampler.
#include <cstdlib>

static volatile int calls;

__attribute__((noipa)) void *operator new(size_t size)
{
    calls = calls + 1;
    return malloc(size);
}

__attribute__((noipa)) void operator delete(void *block) noexcept
{
    free(block);
}

extern "C" int uses_its_own()
{
    void *volatile block = operator new(8);
    operator delete(block);
    return calls;
}
