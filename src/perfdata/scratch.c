/* SPDX-License-Identifier: MIT */
#include "perfdata/scratch.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"

#define ADVICE "set TMPDIR to a folder with room"

static int open_in(const char *folder)
{
    int fd = open(folder, O_RDWR | O_TMPFILE | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0)
        return fd;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/ringside-XXXXXX", folder);
    fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    return fd;
}

int rs_scratch_open(struct rs_error *error)
{
    /* /tmp comes last because it is often held in memory. */
    const char *folders[] = {secure_getenv("TMPDIR"), "/var/tmp", "/tmp"};
    for (size_t i = 0; i < RS_COUNT_OF(folders); i++) {
        int fd = folders[i] && *folders[i] ? open_in(folders[i]) : -1;
        if (fd >= 0)
            return fd;
    }
    return rs_fail(error, errno, "cannot create a temporary file (%s); " ADVICE, strerror(errno));
}

int rs_scratch_write(int fd, const void *data, size_t size, uint64_t offset, struct rs_error *error)
{
    int result = lseek(fd, (off_t)offset, SEEK_SET) < 0 ? rs_negative(-errno) : rs_file_write_all(fd, data, size);
    return result < 0 ? rs_fail(error, -result, "cannot write a temporary file (%s); " ADVICE, strerror(-result)) : 0;
}
