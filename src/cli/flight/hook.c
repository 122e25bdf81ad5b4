/* SPDX-License-Identifier: MIT */
#include "cli/flight/hook.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/thread.h"
#include "cli/message.h"

#define MAX_WAITING 1024
#define MAX_OVERDUE_FILES 100
#define MAX_OVERDUE_BYTES (1024 * RS_MIB)

static bool add_word(struct cli_hook *hook, const char *text)
{
    char *word = strdup(text);
    if (word && rs_vector_push(&hook->words, word))
        return true;
    free(word);
    return false;
}

/* Quotes group, and nothing else is special. The end of the word, or NULL if a quote is left open. */
static const char *read_word(const char *at, struct rs_buffer *word)
{
    word->size = 0;
    for (char quote = 0; quote || (*at && !strchr(" \t\r\n", *at)); at++) {
        if (!*at)
            return NULL;
        if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote = quote ? 0 : *at;
        else
            rs_buffer_char(word, *at);
    }
    return at;
}

static int split(struct cli_hook *hook, const char *at, struct rs_error *error)
{
    struct rs_buffer word = {0};
    int result = 0;
    while (result == 0 && *(at += strspn(at, " \t\r\n"))) {
        if (!(at = read_word(at, &word)))
            result = rs_fail(error, EINVAL, "a quote is not closed");
        else if (!add_word(hook, rs_buffer_string(&word)) || word.failed)
            result = rs_fail_memory(error);
    }
    rs_buffer_free(&word);
    return result;
}

static bool is_program(const char *name)
{
    if (strchr(name, '/'))
        return !access(name, X_OK);
    const char *search = getenv("PATH");
    search = search ? search : "/bin:/usr/bin";
    for (size_t length;; search += length + 1) {
        char path[PATH_MAX];
        length = strcspn(search, ":");
        snprintf(path, sizeof path, "%.*s%s%s", (int)length, search, length ? "/" : "", name);
        if (!access(path, X_OK))
            return true;
        if (!search[length])
            return false;
    }
}

int cli_hook_parse(struct cli_hook *hook, const char *command, struct rs_error *error)
{
    int result = 0;
    if (!strchr(command, '/') || !is_program(command))
        result = split(hook, command, error);
    else if (!add_word(hook, command))
        result = rs_fail_memory(error);
    if (result < 0)
        return result;
    if (!hook->words.count || !*hook->words.items[0])
        return rs_fail(error, EINVAL, "the command is empty");
    /* Better now than at the one snapshot that mattered. */
    if (!is_program(hook->words.items[0]))
        return rs_fail(error, ENOENT, "'%s' is not a program that can be run", hook->words.items[0]);
    return rs_vector_reserve(&hook->words, 2) ? 0 : rs_fail_memory(error);
}

/* It starts with no signal blocked or ignored, and must not read the input that is meant for the recorded program. */
static int spawn(char *const *words, pid_t *pid)
{
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_init(&actions);
    int code = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!code)
        code = posix_spawnp(pid, words[0], &actions, &attributes, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return code;
}

static void run_for(struct cli_hook *hook, char *path)
{
    char **words = hook->words.items;
    words[hook->words.count] = path;
    words[hook->words.count + 1] = NULL;
    pid_t pid;
    int status = 0, code = spawn(words, &pid);
    if (code)
        cli_note("--exec: cannot run %s: %s", words[0], strerror(code));
    else if (waitpid(pid, &status, 0) == pid && status)
        cli_note("--exec: %s %s %d for %s", words[0], WIFEXITED(status) ? "exited with status" : "died of signal",
                 WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status), path);
}

/* Under the lock. */
static void end_job(struct cli_hook *hook, size_t index)
{
    struct cli_hook_job *job = &hook->jobs.items[index];
    if (job->is_overdue)
        rs_kept_file_remove(&job->file);
    free(job->file.path);
    memmove(job, job + 1, (--hook->jobs.count - index) * sizeof *job);
}

static void *serve(void *argument)
{
    struct cli_hook *hook = argument;
    pthread_mutex_lock(&hook->lock);
    while (hook->jobs.count || !hook->closing) {
        if (!hook->jobs.count) {
            pthread_cond_wait(&hook->changed, &hook->lock);
            continue;
        }
        char *path = hook->jobs.items[0].file.path;
        pthread_mutex_unlock(&hook->lock);
        run_for(hook, path);
        pthread_mutex_lock(&hook->lock);
        end_job(hook, 0);
    }
    pthread_mutex_unlock(&hook->lock);
    return NULL;
}

int cli_hook_start(struct cli_hook *hook, struct rs_error *error)
{
    if (!hook->words.count)
        return 0;
    pthread_mutex_init(&hook->lock, NULL);
    pthread_cond_init(&hook->changed, NULL);
    int result = rs_thread_start(&hook->thread, serve, hook);
    hook->running = result == 0;
    return result < 0 ? rs_fail(error, -result, "cannot start a thread: %s", strerror(-result)) : 0;
}

/* The newest snapshots matter most, since the last may be of a crash. */
static void give_up_oldest(struct cli_hook *hook)
{
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it misses that end_job moves the next job up */
    cli_note("--exec: too many snapshots wait for %s, which will not be given %s", hook->words.items[0],
             hook->jobs.items[1].file.path);
    end_job(hook, 1);
}

void cli_hook_add(struct cli_hook *hook, const char *path)
{
    if (!hook->running)
        return;
    struct cli_hook_job job = {{strdup(path)}};
    pthread_mutex_lock(&hook->lock);
    if (hook->jobs.count == MAX_WAITING)
        give_up_oldest(hook);
    bool added = job.file.path && rs_vector_push(&hook->jobs, job);
    pthread_cond_signal(&hook->changed);
    pthread_mutex_unlock(&hook->lock);
    if (!added) {
        cli_note("--exec: out of memory, so %s will not be given %s", hook->words.items[0], path);
        free(job.file.path);
    }
}

/* Of those that wait. Files become overdue in order, so those are the oldest. */
static bool keeps_too_much(const struct cli_hook *hook)
{
    uint64_t files = 0, bytes = 0;
    for (size_t i = 1; i < hook->jobs.count; i++) {
        files += hook->jobs.items[i].is_overdue;
        bytes += hook->jobs.items[i].file.size;
    }
    return files > MAX_OVERDUE_FILES || bytes > MAX_OVERDUE_BYTES;
}

bool cli_hook_keep(struct cli_hook *hook, const struct rs_kept_file *file)
{
    bool found = false;
    if (!hook->running)
        return false;
    pthread_mutex_lock(&hook->lock);
    for (size_t i = 0; !found && i < hook->jobs.count; i++) {
        struct cli_hook_job *job = &hook->jobs.items[i];
        if ((found = !strcmp(job->file.path, file->path)))
            *job = (struct cli_hook_job){{job->file.path, file->size, file->device, file->inode}, true};
    }
    while (keeps_too_much(hook))
        give_up_oldest(hook);
    pthread_mutex_unlock(&hook->lock);
    return found;
}

void cli_hook_free(struct cli_hook *hook)
{
    if (hook->running) {
        pthread_mutex_lock(&hook->lock);
        hook->closing = true;
        pthread_cond_signal(&hook->changed);
        pthread_mutex_unlock(&hook->lock);
        pthread_join(hook->thread, NULL);
    }
    for (size_t i = 0; i < hook->words.count; i++)
        free(hook->words.items[i]);
    rs_vector_free(&hook->words);
    rs_vector_free(&hook->jobs);
}
