/* For a JIT compiler whose test needs the recorder to have seen its perf map or jitdump as it is now. */
#ifndef AWAIT_LOOK_H
#define AWAIT_LOOK_H

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/*
 * The recorder reads the end of a file whose date has changed. One look reads twice, and the names are read after it,
 * so it takes the fourth read to prove a look that began after this call.
 */
static void await_look(FILE *file)
{
    char path[32], name[16], events[4096];
    prctl(PR_GET_NAME, name);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    int watch = inotify_init1(IN_CLOEXEC);
    if (inotify_add_watch(watch, path, IN_ACCESS) < 0)
        abort();
    for (int reads = 0; reads < 4; reads++) {
        struct timespec dates[2] = {{.tv_nsec = UTIME_OMIT}};
        clock_gettime(CLOCK_REALTIME, &dates[1]);
        futimens(fileno(file), dates);
        /* A flight recorder sleeps until records come, and a thread that names itself makes one. */
        while (poll(&(struct pollfd){watch, POLLIN, 0}, 1, 10) == 0)
            prctl(PR_SET_NAME, name);
        if (read(watch, events, sizeof events) < 0)
            abort();
    }
    close(watch);
}

#endif
