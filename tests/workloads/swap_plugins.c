/*
 * Built with -DNAME=f -shared, a plugin. Otherwise it loads ./a.so and ./b.so by turns at one address, and calls each
 * from a function of its own, for as many rounds as each line of input says; then it answers "done". For 0 rounds it
 * runs b.so, which is still loaded, for a while. No stack has call_a;plugin_b or call_b;plugin_a.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef NAME
void NAME(long count)
{
    for (volatile long i = 0; i < count; i++)
        continue;
}
#else
static volatile int sink;

__attribute__((noipa)) static void call_a(void (*function)(long), long count)
{
    function(count);
    sink += 1;
}

__attribute__((noipa)) static void call_b(void (*function)(long), long count)
{
    function(count);
    sink += 2;
}

static void *load(const char *path, const char *name)
{
    static void *handle;
    if (handle)
        dlclose(handle);
    if (!(handle = dlopen(path, RTLD_NOW)))
        exit(1);
    return dlsym(handle, name);
}

int main(void)
{
    char line[32];
    void *b = NULL;
    while (fgets(line, sizeof line, stdin)) {
        long rounds = atol(line);
        for (long i = 0; i < rounds; i++) {
            call_a(load("./a.so", "plugin_a"), 20000);
            call_b(b = load("./b.so", "plugin_b"), 20000);
        }
        if (!rounds && b)
            call_b(b, 50000000);
        puts("done");
        fflush(stdout);
    }
    return 0;
}
#endif
