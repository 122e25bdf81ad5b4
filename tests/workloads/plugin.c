/* Build twice with -shared -fPIC -DNAME=plugin_a (and plugin_b), once without as the host: plugin a.so b.so.
 * Right answer: SECONDS in plugin_a, the same in plugin_b (usually at the same address), then twice that in host_work.
 */
#include <dlfcn.h>
#include <stdio.h>

#include "spin.h"

#ifndef SECONDS
#define SECONDS 0.2
#endif

#ifdef NAME
FN void NAME(void)
{
    SPIN(SECONDS);
}
void entry(void)
{
    NAME();
    sink++;
}
#else
FN void host_work(void)
{
    SPIN(2 * SECONDS);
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
