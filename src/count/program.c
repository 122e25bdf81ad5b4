/* SPDX-License-Identifier: MIT */
#include "count/program.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

static int check_executable(const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    return faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) < 0 ? errno : 0;
}

int rs_find_program(const char *name, char path[PATH_MAX], struct rs_error *error)
{
    int cause = ENOENT;
    if (strchr(name, '/')) {
        cause = snprintf(path, PATH_MAX, "%s", name) >= PATH_MAX ? ENAMETOOLONG : check_executable(path);
        return cause ? rs_fail(error, cause, "cannot run '%s': %s", name, strerror(cause)) : 0;
    }

    const char *folders = getenv("PATH");
    for (const char *at = folders ? folders : "/bin:/usr/bin"; name[0]; at++) {
        int length = (int)strcspn(at, ":");
        if (snprintf(path, PATH_MAX, "%.*s%s/%s", length, at, length ? "" : ".", name) < PATH_MAX) {
            int problem = check_executable(path);
            if (!problem)
                return 0;
            if (problem == EACCES && access(path, F_OK) == 0)
                cause = EACCES;
        }
        at += length;
        if (!*at)
            break;
    }
    if (cause == EACCES)
        return rs_fail(error, cause, "cannot run '%s': %s", name, strerror(cause));
    if (name[0] && check_executable(name) == 0)
        return rs_fail(error, ENOENT, "cannot run '%s': command not found; did you mean ./%s?", name, name);
    return rs_fail(error, ENOENT, "cannot run '%s': command not found", name);
}

void rs_follow_script(char path[PATH_MAX])
{
    char line[256] = "", *rest;
    int fd = rs_file_open_regular(path, NULL);
    bool is_script = fd >= 0 && rs_file_read_at(fd, line, sizeof line - 1, 0) > 2 && !strncmp(line, "#!", 2);
    rs_file_close(&fd);
    line[strcspn(line, "\r\n")] = '\0';
    const char *word = is_script ? strtok_r(line + 2, " \t", &rest) : NULL;
    /* As in "#!/usr/bin/env -S NAME=VALUE python3". */
    while (word && (!strcmp(rs_base_name(word), "env") || *word == '-' || strchr(word, '=')))
        word = strtok_r(NULL, " \t", &rest);
    if (word && rs_find_program(word, path, NULL) < 0)
        *path = '\0';
}
