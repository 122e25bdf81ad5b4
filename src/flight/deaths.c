/* SPDX-License-Identifier: MIT */
#include "flight/deaths.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/proc.h"

#define MAX_WATCHED 256
#define LONGEST_EXIT_MS 5000

/* The first version of the kernel's struct pidfd_info. */
struct process_info {
    uint64_t mask, cgroup;
    uint32_t ids[11];
    int32_t exit_code;
};
#define GET_PROCESS_INFO _IOWR(0xff, 11, struct process_info)
#define INFO_HAS_EXIT_CODE (1U << 3)

static void watch(struct rs_deaths *deaths, pid_t pid)
{
    if (deaths->processes.count >= MAX_WATCHED || rs_map_find(&deaths->processes, (uint32_t)pid))
        return;
    int fd = (int)syscall(SYS_pidfd_open, pid, 0);
    struct rs_map_entry *entry = fd < 0 ? NULL : rs_map_insert(&deaths->processes, (uint32_t)pid);
    if (entry && !epoll_ctl(deaths->epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.u32 = (uint32_t)pid}})) {
        entry->value = (uint64_t)fd;
        return;
    }
    rs_map_remove(&deaths->processes, (uint32_t)pid);
    rs_file_close(&fd);
}

void rs_deaths_watch(struct rs_deaths *deaths, pid_t pid)
{
    pthread_mutex_lock(&deaths->lock);
    watch(deaths, pid);
    pthread_mutex_unlock(&deaths->lock);
}

static int descriptor_of(struct rs_deaths *deaths, pid_t pid, bool forgets)
{
    pthread_mutex_lock(&deaths->lock);
    const struct rs_map_entry *entry = rs_map_find(&deaths->processes, (uint32_t)pid);
    int fd = entry ? (int)entry->value : -1;
    if (forgets)
        rs_map_remove(&deaths->processes, (uint32_t)pid);
    pthread_mutex_unlock(&deaths->lock);
    return fd;
}

static int fatal_signal(int fd, pid_t pid)
{
    struct rs_task_status zombie = {0};
    bool is_there = rs_task_status_read(pid, 0, &zombie);
    int status = zombie.exit_status;
    struct process_info info = {INFO_HAS_EXIT_CODE};
    /* If it is still there afterwards, the pid was not another's. */
    if (!is_there || syscall(SYS_pidfd_send_signal, fd, 0, NULL, 0) < 0)
        status = !ioctl(fd, GET_PROCESS_INFO, &info) && (info.mask & INFO_HAS_EXIT_CODE) ? info.exit_code : 0;
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

bool rs_deaths_next(struct rs_deaths *deaths, pid_t *pid, int *signal_number)
{
    struct epoll_event event;
    if (epoll_wait(deaths->epoll, &event, 1, 0) <= 0)
        return false;
    *pid = (pid_t)event.data.u32;
    int fd = descriptor_of(deaths, *pid, true);
    *signal_number = fatal_signal(fd, *pid);
    epoll_ctl(deaths->epoll, EPOLL_CTL_DEL, fd, NULL);
    close(fd);
    return true;
}

void rs_deaths_await(struct rs_deaths *deaths, pid_t pid)
{
    int fd = descriptor_of(deaths, pid, false);
    if (fd >= 0)
        poll(&(struct pollfd){fd, POLLIN}, 1, LONGEST_EXIT_MS);
}

void rs_deaths_free(struct rs_deaths *deaths)
{
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&deaths->processes, entry));)
        close((int)entry->value);
    rs_map_free(&deaths->processes);
}
