/* SPDX-License-Identifier: MIT */
#include "base/system.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/utsname.h>

size_t rs_descriptor_limit(void)
{
    struct rlimit limit = {RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &limit);
    return (size_t)RS_MIN(limit.rlim_cur, SIZE_MAX);
}

void rs_set_descriptor_limit(size_t limit)
{
    struct rlimit now;
    if (getrlimit(RLIMIT_NOFILE, &now) == 0 &&
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit, RS_MAX(limit, now.rlim_max)}) < 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){now.rlim_max, now.rlim_max});
}

bool rs_release_is_older(const char *release, unsigned major, unsigned minor)
{
    struct utsname system;
    char *rest;
    if (!release && uname(&system) < 0)
        return false;
    unsigned long given = strtoul(release ? release : system.release, &rest, 10);
    return *rest == '.' && (given < major || (given == major && strtoul(rest + 1, NULL, 10) < minor));
}
