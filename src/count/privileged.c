/* SPDX-License-Identifier: MIT */
#include "count/privileged.h"

#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/file.h"

bool rs_program_changes_credentials(const char *path)
{
    struct stat file;
    struct statvfs mount;
    if (stat(path, &file) < 0 || statvfs(path, &mount) < 0 || mount.f_flag & ST_NOSUID ||
        prctl(PR_GET_NO_NEW_PRIVS, 0UL, 0UL, 0UL, 0UL) == 1)
        return false;
    return (file.st_mode & S_ISUID && file.st_uid != geteuid()) ||
           (file.st_mode & S_ISGID && file.st_mode & S_IXGRP && file.st_gid != getegid()) ||
           (geteuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

bool rs_program_sheds_events(const char *path)
{
    /* The kernel's test is whether the task may still dump core, which this setting allows to all. */
    int64_t setting;
    if (rs_file_read_number(&setting, "/proc/sys/fs/suid_dumpable") == 0 && setting == 1)
        return false;
    return rs_program_changes_credentials(path) || (access(path, R_OK) < 0 && errno == EACCES);
}
