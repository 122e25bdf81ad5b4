/* SPDX-License-Identifier: MIT */
/* The two helpers that libperf's own tests take from another of the kernel's tool libraries. */
#ifndef RS_TESTS_API_FS_H
#define RS_TESTS_API_FS_H

#include <stdio.h>

static inline const char *sysfs__mountpoint(void)
{
    return "/sys";
}

static inline int filename__read_int(const char *path, int *value)
{
    FILE *file = fopen(path, "r");
    int matched = file ? fscanf(file, "%d", value) : 0;
    if (file)
        fclose(file);
    return matched == 1 ? 0 : -1;
}

#endif
