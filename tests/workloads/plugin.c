/* Build twice with -shared -fPIC -DNAME=plugin_a (and plugin_b), once without as the host: plugin a.so b.so.
 * Right answer: 0.5 s in plugin_a, then 0.5 s in plugin_b (usually at the same address), then 1 s in host_work. */
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>
#define FN __attribute__((noipa))
static volatile unsigned long sink;
static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec * 1e-9;
}
#define SPIN(s)                                                                                                        \
    for (double end = now() + (s); now() < end;)                                                                       \
        for (int i = 0; i < 20000; i++)                                                                                \
    sink++
#ifdef NAME
FN void NAME(void)
{
    SPIN(0.5);
}
void entry(void)
{
    NAME();
    sink++;
}
#else
FN void host_work(void)
{
    SPIN(1);
}
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *h = dlopen(argv[i], RTLD_NOW);
        if (!h) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
        ((void (*)(void))dlsym(h, "entry"))();
        dlclose(h);
    }
    host_work();
    return 0;
}
#endif
