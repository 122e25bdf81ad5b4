/* "exec PROGRAM...": a thread that is not the main one executes the program.
 * "write": one blocking write of 1 MiB to a slow reader, during which a child's exit sends an ignored SIGCHLD.
 * Right answer: the program runs; the write is whole, and nothing traces the writer: "1048576 0". */
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static char data[1 << 20];

static void *execute(void *words)
{
    execvp(*(char **)words, words);
    _exit(127);
}

static int await_input(int fd)
{
    return poll(&(struct pollfd){fd, POLLIN, 0}, 1, -1) != 1;
}

static int tracer(void)
{
    char line[256];
    int pid = -1;
    for (FILE *status = fopen("/proc/self/status", "r"); pid < 0 && fgets(line, sizeof line, status);)
        sscanf(line, "TracerPid: %d", &pid);
    return pid;
}

int main(int argc, char **argv)
{
    int ends[2], traced_by = tracer();
    pthread_t thread;
    if (argc > 2)
        return pthread_create(&thread, NULL, execute, argv + 2) || pause();
    if (pipe(ends))
        return 1;
    /* The first child exits when the write has begun, and the second reads when the first is gone. */
    pid_t first = fork();
    if (!first)
        _exit(await_input(ends[0]));
    if (!fork()) {
        close(ends[1]);
        for (await_input((int)syscall(SYS_pidfd_open, first, 0)); read(ends[0], data, sizeof data) > 0;)
            ;
        _exit(0);
    }
    printf("%zd %d\n", write(ends[1], data, sizeof data), traced_by);
    return 0;
}
