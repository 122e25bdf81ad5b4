/* SPDX-License-Identifier: MIT */
#include "cli/export/browser.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

enum {
    MOST_WORDS = 32
};

static int spawn_detached(char **words, pid_t *child)
{
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    int failure = posix_spawnattr_init(&attributes);
    if (failure)
        return failure;
    if (!(failure = posix_spawn_file_actions_init(&actions))) {
        /* A browser that held our descriptors would keep a pipe open, and chatter on the terminal, for hours. */
        for (int fd = STDIN_FILENO; fd <= STDERR_FILENO && !failure; fd++)
            failure = posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
        if (!failure)
            failure = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
        if (!failure)
            failure = posix_spawnp(child, words[0], &actions, &attributes, words, environ);
        posix_spawn_file_actions_destroy(&actions);
    }
    posix_spawnattr_destroy(&attributes);
    return failure;
}

/* An opener ends at once, and a browser itself runs on; only an early failure can be known. */
static bool fails_at_once(pid_t child)
{
    int status = 0;
    for (uint64_t deadline = rs_now() + RS_SECOND; waitpid(child, &status, WNOHANG) == 0 && rs_now() < deadline;)
        usleep(10000);
    return status != 0;
}

/* `command` is split at spaces, in place. The path replaces a word "%s", or else comes last. */
static int try_command(char *command, const char *path, struct rs_error *error)
{
    char *words[MOST_WORDS + 2], *rest;
    size_t count = 0;
    bool placed = false;
    for (char *word = strtok_r(command, " ", &rest); word && count < MOST_WORDS; word = strtok_r(NULL, " ", &rest)) {
        bool is_place = count && !strcmp(word, "%s");
        words[count++] = is_place ? (char *)path : word;
        placed |= is_place;
    }
    if (!count)
        return rs_fail(error, ENOENT, "$BROWSER names no program");
    if (!placed)
        words[count++] = (char *)path;
    words[count] = NULL;

    pid_t child;
    if ((errno = spawn_detached(words, &child)))
        return rs_fail_errno(error, "cannot run %s", words[0]);
    return fails_at_once(child) ? rs_fail(error, ECHILD, "%s failed", words[0]) : 0;
}

static bool is_set(const char *name)
{
    const char *value = getenv(name);
    return value && *value;
}

int cli_open_browser(const char *path, struct rs_error *error)
{
    if (!is_set("BROWSER") && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY"))
        return rs_fail(error, ENODEV, "there is no display");
    const char *chosen = getenv("BROWSER");
    char *commands = strdup(chosen && *chosen ? chosen : "xdg-open"), *rest = commands;
    if (!commands)
        return rs_fail_memory(error);
    int result = -ENOENT;
    while (result < 0 && rest)
        result = try_command(strsep(&rest, ":"), path, error);
    free(commands);
    return result;
}
