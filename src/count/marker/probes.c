/* SPDX-License-Identifier: MIT */
#include "count/marker/probes.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/system.h"
#include "perfdata/marker_fields.h"

#define LINE_START "p:" RS_MARKER_GROUP_PREFIX
/* A killed owner's events may take the kernel a while to close. */
#define CLEANING_TRIES 1200
#define CLEANING_PAUSE_MS 50

static int lock_byte(int fd, int command, short *type, uint32_t number)
{
    struct flock lock = {.l_type = *type, .l_start = number, .l_len = 1};
    int result = fcntl(fd, command, &lock);
    *type = lock.l_type;
    return result;
}

struct sweep {
    int fd;
    bool has_removed, has_failed;
};

/* `line` is the first word of a definition. */
static void remove_if_stale(struct sweep *sweep, char *line, size_t length)
{
    uint32_t number = 0;
    short type = F_WRLCK;
    if (length <= strlen(LINE_START) || memcmp(line, LINE_START, strlen(LINE_START)) != 0)
        return;
    for (size_t at = strlen(LINE_START); at < length && line[at] >= '0' && line[at] <= '9'; at++)
        number = 10 * number + (uint32_t)(line[at] - '0');
    if (!number || lock_byte(sweep->fd, F_OFD_GETLK, &type, number) < 0 || type != F_UNLCK)
        return;
    line[0] = '-';
    if (write(sweep->fd, line, length) > 0)
        sweep->has_removed = true;
    else
        sweep->has_failed |= errno == EBUSY;
}

static void sweep_once(struct sweep *sweep)
{
    char text[4096], word[RS_PROBE_NAME_SIZE + 8];
    size_t length = 0;
    bool in_word = true;
    ssize_t size;
    for (off_t offset = 0; (size = pread(sweep->fd, text, sizeof text, offset)) > 0; offset += size) {
        for (const char *at = text; at < text + size; at++) {
            in_word &= *at != ' ' && *at != '\n' && length < sizeof word;
            if (in_word)
                word[length++] = *at;
            if (*at != '\n')
                continue;
            remove_if_stale(sweep, word, length);
            length = 0;
            in_word = true;
        }
    }
}

/* Removes what no other descriptor has locked. False when some are still in use. It is safe after a fork. */
static bool remove_stale(int fd)
{
    struct sweep sweep;
    /* A removal shifts the list under its reader. */
    do {
        sweep = (struct sweep){fd};
        sweep_once(&sweep);
    } while (sweep.has_removed);
    return !sweep.has_failed;
}

/* It keeps nothing of the owner's open, and leaves its process group, which may be killed as one. */
static _Noreturn void clean_up_after(int fd, uint32_t number, size_t descriptor_limit)
{
    setsid();
    prctl(PR_SET_NAME, "uprobe-cleaner");
    dup2(fd, 0);
    if (syscall(SYS_close_range, 1, UINT_MAX, 0) < 0)
        for (size_t other = 1; other < descriptor_limit; other++)
            close((int)other);
    RS_UNUSED int moved = chdir("/");
    lock_byte(0, F_OFD_SETLKW, &(short){F_WRLCK}, number);
    for (int tries = 0; !remove_stale(0) && tries < CLEANING_TRIES; tries++)
        poll(NULL, 0, CLEANING_PAUSE_MS);
    _exit(0);
}

static int start_cleaner(struct rs_probe_owner *owner, const char *path, struct rs_error *error)
{
    /* A lock belongs to one opening of the file. */
    int fd = open(path, O_RDWR | O_APPEND | O_CLOEXEC);
    size_t descriptor_limit = rs_descriptor_limit();
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    owner->cleaner = fd < 0 ? -1 : fork();
    if (owner->cleaner == 0)
        clean_up_after(fd, owner->number, descriptor_limit);
    int result = owner->cleaner < 0 ? rs_fail_errno(error, "cannot start the process that removes probes") : 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    rs_file_close(&fd);
    return result;
}

int rs_probe_owner_open(struct rs_probe_owner *owner, const char *tracefs, struct rs_error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/uprobe_events", tracefs);
    *owner = (struct rs_probe_owner){open(path, O_RDWR | O_APPEND | O_CLOEXEC), (uint32_t)getpid()};
    if (owner->fd < 0)
        return rs_fail_errno(error, "cannot open tracefs's uprobe_events");
    remove_stale(owner->fd);
    /* Another pid namespace, or another owner in this process, may have the number. */
    int result;
    while ((result = lock_byte(owner->fd, F_OFD_SETLK, &(short){F_WRLCK}, owner->number)) < 0 && errno == EAGAIN)
        owner->number++;
    result = result < 0 ? rs_fail_errno(error, "cannot lock uprobe_events") : start_cleaner(owner, path, error);
    if (result < 0)
        rs_file_close(&owner->fd);
    return result;
}

void rs_probe_owner_close(struct rs_probe_owner *owner)
{
    if (owner->fd < 0)
        return;
    if (remove_stale(owner->fd)) {
        kill(owner->cleaner, SIGKILL);
        while (waitpid(owner->cleaner, NULL, 0) < 0 && errno == EINTR) {
        }
    }
    lock_byte(owner->fd, F_OFD_SETLK, &(short){F_UNLCK}, owner->number);
    rs_file_close(&owner->fd);
}

void rs_probe_owner_name(struct rs_probe_owner *owner, const char *provider, const char *marker,
                         char name[RS_PROBE_NAME_SIZE])
{
    /* Each part is an identifier of at most 63 characters. */
    snprintf(name, 63, RS_MARKER_GROUP_PREFIX "%u_%u_sdt_%s", owner->number, owner->groups++, provider);
    snprintf(name + strlen(name), 64, "/%s%s", *marker >= '0' && *marker <= '9' ? "_" : "", marker);
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
}

int rs_probe_owner_define(const struct rs_probe_owner *owner, const char *line)
{
    return write(owner->fd, line, strlen(line)) < 0 ? -errno : 0;
}
