/* reload HOW ROUNDS SECONDS A.so B.so copies each library in turn to one path, loads it and runs it for SECONDS.
 * HOW is `overwrite`, `dated` (and sets the date back, as cp -p does), `recreate`, or `delete` (as soon as it is
 * loaded). Build the libraries with -shared -fPIC -DNAME=plugin_a (and plugin_b). Right answer: call_a calls only
 * plugin_a, and call_b only plugin_b.
 */
#include "spin.h"

#ifdef NAME
FN void NAME(double seconds)
{
    for (double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds; seconds_on(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (int i = 0; i < 20000; i++)
            sink++;
}
#else
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static void *load(const char *source, const char *how)
{
    if (!strcmp(how, "recreate"))
        unlink("live.so");
    int from = open(source, O_RDONLY), to = open("live.so", O_WRONLY | O_CREAT | O_TRUNC, 0777);
    if (sendfile(to, from, NULL, 1 << 24) <= 0)
        abort();
    if (!strcmp(how, "dated"))
        futimens(to, (struct timespec[]){{.tv_sec = 1}, {.tv_sec = 1}});
    close(from);
    close(to);
    void *library = dlopen("./live.so", RTLD_NOW);
    if (!strcmp(how, "delete"))
        unlink("live.so");
    return library;
}

FN void call_a(void *library, double seconds)
{
    ((void (*)(double))dlsym(library, "plugin_a"))(seconds);
    dlclose(library);
    sink++;
}

FN void call_b(void *library, double seconds)
{
    ((void (*)(double))dlsym(library, "plugin_b"))(seconds);
    dlclose(library);
    sink += 2;
}

int main(int argc, char **argv)
{
    for (long rounds = argc == 6 ? strtol(argv[2], NULL, 10) : 0; rounds--;) {
        call_a(load(argv[4], argv[1]), strtod(argv[3], NULL));
        call_b(load(argv[5], argv[1]), strtod(argv[3], NULL));
    }
    return 0;
}
#endif
