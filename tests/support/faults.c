/* SPDX-License-Identifier: MIT */
#include "support/faults.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/util.h"
#include "support/unit.h"

static atomic_long calls_before_fault = -1;
static _Atomic(const char *) failed_call;

static bool fails(const char *name, int code)
{
    if (calls_before_fault < 0 || calls_before_fault-- != 0)
        return false;
    failed_call = name;
    errno = code;
    return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists */
#define WRAP(...) WRAP_NAMED(__VA_ARGS__)
#define WRAP_NAMED(type, name, failure, code, parameters, arguments)                                                   \
    type __real_##name parameters;                                                                                     \
    type __wrap_##name parameters;                                                                                     \
    type __wrap_##name parameters                                                                                      \
    {                                                                                                                  \
        return fails(#name, code) ? failure : __real_##name arguments;                                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* On the targets that we support, variadic functions take whole-number arguments as others do. */
WRAP(void *, malloc, NULL, ENOMEM, (size_t size), (size))
WRAP(void *, calloc, NULL, ENOMEM, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, ENOMEM, (void *old, size_t size), (old, size))
WRAP(void *, reallocarray, NULL, ENOMEM, (void *old, size_t count, size_t size), (old, count, size))
WRAP(void *, aligned_alloc, NULL, ENOMEM, (size_t alignment, size_t size), (alignment, size))
WRAP(char *, strdup, NULL, ENOMEM, (const char *text), (text))
WRAP(char *, strndup, NULL, ENOMEM, (const char *text, size_t size), (text, size))
WRAP(void *, LARGE_FILE(mmap), MAP_FAILED, ENOMEM, (void *at, size_t size, int prot, int flags, int fd, off_t offset),
     (at, size, prot, flags, fd, offset))
WRAP(int, madvise, -1, EINVAL, (void *at, size_t size, int advice), (at, size, advice))
WRAP(int, LARGE_FILE(open), -1, EMFILE, (const char *path, int flags, mode_t mode), (path, flags, mode))
WRAP(int, LARGE_FILE(openat), -1, EMFILE, (int at, const char *path, int flags, mode_t mode), (at, path, flags, mode))
WRAP(DIR *, opendir, NULL, EMFILE, (const char *path), (path))
WRAP(ssize_t, read, -1, EIO, (int fd, void *data, size_t size), (fd, data, size))
WRAP(ssize_t, LARGE_FILE(pread), -1, EIO, (int fd, void *data, size_t size, off_t offset), (fd, data, size, offset))
WRAP(ssize_t, write, -1, ENOSPC, (int fd, const void *data, size_t size), (fd, data, size))
WRAP(ssize_t, LARGE_FILE(pwrite), -1, ENOSPC, (int fd, const void *data, size_t size, off_t offset),
     (fd, data, size, offset))
WRAP(int, rename, -1, EIO, (const char *from, const char *to), (from, to))
WRAP(int, ioctl, -1, EIO, (int fd, unsigned long request, void *argument), (fd, request, argument))
WRAP(int, pipe2, -1, EMFILE, (int *fds, int flags), (fds, flags))
WRAP(int, eventfd, -1, EMFILE, (unsigned value, int flags), (value, flags))
WRAP(int, poll, -1, ENOMEM, (struct pollfd * fds, nfds_t count, int timeout), (fds, count, timeout))
WRAP(int, epoll_create1, -1, EMFILE, (int flags), (flags))
WRAP(int, epoll_ctl, -1, ENOMEM, (int epoll, int action, int fd, struct epoll_event *event), (epoll, action, fd, event))
WRAP(int, epoll_wait, -1, EIO, (int epoll, struct epoll_event *events, int count, int timeout),
     (epoll, events, count, timeout))
WRAP(long, syscall, -1, ENFILE, (long number, long a, long b, long c, long d, long e, long f),
     (number, a, b, c, d, e, f))
WRAP(int, pthread_create, EAGAIN, EAGAIN,
     (pthread_t * thread, const pthread_attr_t *attr, void *(*run)(void *), void *argument),
     (thread, attr, run, argument))

bool fault_was_injected(void)
{
    return failed_call != NULL;
}

size_t count_descriptors(void)
{
    DIR *directory = __real_opendir("/proc/self/fd");
    assert_non_null(directory);
    size_t count = 0;
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

size_t count_shared_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    assert_non_null(maps);
    size_t count = 0;
    for (char line[4400], access[5]; fgets(line, sizeof line, maps);)
        count += sscanf(line, "%*s %4s", access) == 1 && access[3] == 's';
    fclose(maps);
    return count;
}

#ifndef __has_feature
#define __has_feature(name) 0
#endif

void skip_slow_sweep(void)
{
#if __has_feature(thread_sanitizer)
    skip_because("it is too slow under TSan, and runs in the other builds");
#endif
}

/* Under ASan, a long sweep takes ever larger steps between its first calls and its last, unless all are asked for. */
static long next_call(long call, long count, uint64_t elapsed)
{
    bool is_thinned = __has_feature(address_sanitizer) && call > 200 && !getenv("RINGSIDE_WHOLE_SWEEPS");
    long step = is_thinned ? 1L << RS_MIN(elapsed / RS_SECOND, 16) : 1;
    return RS_MAX(call + 1, RS_MIN(call + step, count - 30));
}

size_t sweep_faults(fault_scenario *scenario, void *context)
{
    struct rs_error error = {0};
    failed_call = NULL;
    calls_before_fault = LONG_MAX;
    int first_result = scenario(context, &error);
    long count = LONG_MAX - atomic_exchange(&calls_before_fault, -1);
    assert_ok(first_result, error);
    size_t descriptors = count_descriptors(), mappings = count_shared_mappings(), errors = 0;

    uint64_t began = rs_now();
    for (long call = 0;; call = next_call(call, count, rs_now() - began)) {
        error = (struct rs_error){0};
        failed_call = NULL;
        calls_before_fault = call;
        int result = scenario(context, &error);
        calls_before_fault = -1;

        const char *name = failed_call;
        if (!name) {
            assert_ok(result, error);
            return errors;
        }
        if (result < 0 && (error.code != -result || !error.message[0]))
            fail_msg("call %ld (%s) failed: result %d, but error %d \"%s\"", call, name, result, error.code,
                     error.message);
        if (count_descriptors() != descriptors || count_shared_mappings() != mappings)
            fail_msg("call %ld (%s) failed, and a descriptor or mapping leaked: %s", call, name, error.message);
        errors += result < 0;
    }
}
