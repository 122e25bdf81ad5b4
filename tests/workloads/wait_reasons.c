/* SPDX-License-Identifier: MIT */
/* Waits three times for each reason, 40 ms at a time, in a function of its own. One more thread is idle throughout. */
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum {
    ROUNDS = 3,
    WAIT_MICROSECONDS = 40000
};

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER, idle_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work = PTHREAD_COND_INITIALIZER;
static volatile long sink;

static APART void wait_asleep(void)
{
    sink += usleep(WAIT_MICROSECONDS);
}

static APART void wait_in_poll(void)
{
    sink += poll(NULL, 0, WAIT_MICROSECONDS / 1000);
}

static APART void wait_for_child(pid_t child)
{
    sink += waitpid(child, NULL, 0);
}

static APART void wait_for_pipe(int fd)
{
    sink += read(fd, &(char){0}, 1);
}

static APART void wait_for_socket(int fd)
{
    sink += read(fd, &(short){0}, 2);
}

static APART void *wait_for_lock(void *unused)
{
    sink += pthread_mutex_lock(&gate);
    sink += pthread_mutex_unlock(&gate);
    return unused;
}

static APART void *wait_for_work(void *unused)
{
    pthread_setname_np(pthread_self(), "idler");
    pthread_mutex_lock(&idle_lock);
    while (pthread_cond_wait(&work, &idle_lock) == 0)
        sink++;
    return unused;
}

static pid_t write_slowly(int pipe_end, int socket_end)
{
    pid_t child = fork();
    if (child)
        return child;
    usleep(WAIT_MICROSECONDS);
    sink += write(pipe_end, "x", 1);
    usleep(WAIT_MICROSECONDS);
    sink += write(socket_end, "x", 1);
    usleep(WAIT_MICROSECONDS);
    _exit(0);
}

int main(void)
{
    int pipe_ends[2], socket_ends[2];
    pthread_t thread;
    if (pipe(pipe_ends) || socketpair(AF_UNIX, SOCK_STREAM, 0, socket_ends) ||
        pthread_create(&thread, NULL, wait_for_work, NULL))
        return 1;
    for (int round = 0; round < ROUNDS; round++) {
        pid_t child = write_slowly(pipe_ends[1], socket_ends[1]);
        wait_for_pipe(pipe_ends[0]);
        wait_for_socket(socket_ends[0]);
        wait_for_child(child);
        wait_in_poll();
        pthread_mutex_lock(&gate);
        if (pthread_create(&thread, NULL, wait_for_lock, NULL))
            return 1;
        wait_asleep();
        pthread_mutex_unlock(&gate);
        pthread_join(thread, NULL);
    }
    printf("%p\n", (void *)&gate);
    return 0;
}
