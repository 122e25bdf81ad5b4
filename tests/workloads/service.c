/* A service that records itself into "d", with the library at argv[1], and then does as argv[2] says.
 * Right answer: it exits with 0, and "daemon" prints "ok" from its child. A failed check is printed. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ringside/flight.h>

#include "spin.h"

#define CHECK(condition) ((condition) ? (void)0 : (dprintf(1, "line %d: %s\n", __LINE__, #condition), _exit(1)))
#define CALL(name) ((__typeof__(name) *)dlsym(library, #name))

static void *library;
static struct rs_flight *flight;
static const struct rs_flight_options options = {.size = sizeof options, .directory = "d"};

static void stop(void)
{
    CALL(rs_flight_stop)(flight);
}

static int open_files(const char *kind)
{
    int count = 0;
    for (int fd = 3; fd < 1024; fd++) {
        char path[32], target[256] = "";
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        count += readlink(path, target, sizeof target - 1) > 0 && strstr(target, kind);
    }
    return count;
}

static void await(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void workers_exit(void)
{
    for (int i = 0; i < 20; i++) {
        pid_t child = fork();
        if (!child) {
            CHECK(!open_files("perf_event") && !open_files("socket:"));
            exit(0);
        }
        await(child);
    }
    CHECK(CALL(rs_flight_snapshot)(flight, NULL, NULL, 0, NULL) == 0);
}

static void worker_triggers(void)
{
    struct rs_flight_status status = {sizeof status};
    pid_t child = fork();
    if (!child) {
        CALL(rs_flight_trigger)(flight, "worker");
        /* Now every number that the recorder had is a file of the worker's. */
        int file = open("own", O_WRONLY | O_CREAT, 0600);
        for (int fd = 3; fd < 256; fd++)
            dup2(file, fd);
        CALL(rs_flight_trigger)(flight, "too late");
        stop();
        CHECK(lseek(file, 0, SEEK_END) == 0 && open_files("own") == 253);
        _exit(0);
    }
    await(child);
    while (CALL(rs_flight_get_status)(flight, &status, NULL) == 0 && !status.snapshots)
        usleep(1000);
    CHECK(status.snapshots == 1);
}

static void becomes_daemon(void)
{
    if (fork())
        usleep(50000), _exit(0);
    setsid();
    stop();
    CHECK((flight = CALL(rs_flight_start)(&options, NULL)));
    CHECK(CALL(rs_flight_snapshot)(flight, NULL, NULL, 0, NULL) == 0);
    dprintf(1, "ok\n");
}

static void changes_nothing(void)
{
    CHECK(CALL(rs_flight_snapshot)(flight, NULL, NULL, 0, NULL) == 0);
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *task; (task = readdir(tasks));)
        CHECK(getpriority(PRIO_PROCESS, (id_t)atoi(task->d_name)) == getpriority(PRIO_PROCESS, 0));
    for (int fd = 3; fd < 1024; fd++)
        CHECK(fcntl(fd, F_GETFD) != 0);
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        CHECK(!sigaction(number, NULL, &action) && (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN));
    }
    CHECK(wait(NULL) < 0 && errno == ECHILD);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3 && (library = dlopen(argv[1], RTLD_NOW)));
    CHECK((flight = CALL(rs_flight_start)(&options, NULL)));
    SPIN_ON(CLOCK_THREAD_CPUTIME_ID, 0.02);
    if (!strcmp(argv[2], "unloads")) {
        CHECK(dlclose(library) == 0);
        SPIN_ON(CLOCK_THREAD_CPUTIME_ID, 0.3);
        return 0;
    }
    if (!strcmp(argv[2], "execs"))
        return execl(argv[0], argv[0], argv[1], "changes_nothing", NULL);
    atexit(stop);
    if (!strcmp(argv[2], "workers_exit"))
        workers_exit();
    else if (!strcmp(argv[2], "worker_triggers"))
        worker_triggers();
    else if (!strcmp(argv[2], "daemon"))
        becomes_daemon();
    else
        changes_nothing();
    return 0;
}
