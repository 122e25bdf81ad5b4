/* SPDX-License-Identifier: MIT */
#include "cli/record/sampler.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/new_file.h"
#include "base/parse.h"
#include "sampler/protocol.h"

static const unsigned char image[] = {
#include "sampler_image.inc"
};

int cli_store_heap(void *field, const char *text, struct rs_error *error)
{
    struct cli_sampler *sampler = field;
    sampler->interval = RS_SAMPLER_DEFAULT_INTERVAL;
    sampler->has_interval = text != NULL;
    if (text && rs_parse_size(text, &sampler->interval, error) < 0)
        return -EINVAL;
    if (!sampler->interval || sampler->interval > RS_SAMPLER_LONGEST_INTERVAL)
        return rs_fail(error, ERANGE, "'%s' is out of range; samples are from 1 byte to 1G apart", text);
    return 0;
}

/* LD_PRELOAD has no way to quote a separator, and expands a dollar sign. */
static bool is_loadable(const char *path)
{
    struct statvfs mount;
    return !strpbrk(path, " :$") && access(path, R_OK) == 0 && statvfs(path, &mount) == 0 &&
           !(mount.f_flag & ST_NOEXEC);
}

static bool find_in_build(char path[PATH_MAX])
{
    char tool[PATH_MAX];
    if (!realpath("/proc/self/exe", tool))
        return false;
    *strrchr(tool, '/') = '\0';
    return snprintf(path, PATH_MAX, "%s/src/sampler/" RS_SAMPLER_FILE, tool) < PATH_MAX && is_loadable(path);
}

/* Others may read it, as a child that changes its user must, but none may have put anything there. */
static bool make_own_folder(const char *path)
{
    struct stat status;
    if (mkdir(path, 0755) == 0)
        chmod(path, 0755);
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH)) && is_loadable(path);
}

static bool write_image(const char *path)
{
    struct rs_new_file file = {0};
    int fd = rs_new_file_create(&file, path);
    bool is_written = fd >= 0 && rs_file_write_all(fd, image, sizeof image) == 0 && fchmod(fd, 0644) == 0 &&
                      rs_new_file_link(&file, fd, path) == 0 && rs_new_file_publish(&file, path) == 0;
    rs_file_close(&fd);
    rs_new_file_discard(&file);
    return is_written;
}

/* The copy stays, since the command's children may need it long after we have gone. */
static bool unpack(const char *parent, char path[PATH_MAX])
{
    int length = snprintf(path, PATH_MAX, "%s/ringside-%u-%016" PRIx64, parent ? parent : "", geteuid(),
                          rs_hash_bytes(image, sizeof image, 0));
    if (!parent || *parent != '/' || length + sizeof "/" RS_SAMPLER_FILE > PATH_MAX || !make_own_folder(path))
        return false;
    snprintf(path + length, PATH_MAX - (size_t)length, "/" RS_SAMPLER_FILE);
    struct stat status;
    return (stat(path, &status) == 0 && status.st_size == sizeof image) || write_image(path);
}

static bool find(char path[PATH_MAX])
{
    if (find_in_build(path))
        return true;
    snprintf(path, PATH_MAX, RS_SAMPLER_FOLDER "/" RS_SAMPLER_FILE);
    return is_loadable(path) || unpack(getenv("TMPDIR"), path) || unpack("/tmp", path) || unpack("/var/tmp", path);
}

static bool sets(const char *setting, const char *name)
{
    return !strncmp(setting, name, strlen(name)) && setting[strlen(name)] == '=';
}

/* Ours goes first, and passes each call on to any allocator that the user preloads. Two would count twice. */
static void put_preloads(struct rs_buffer *out, const char *sampler)
{
    rs_buffer_printf(out, "LD_PRELOAD=%s", sampler);
    const char *list = getenv("LD_PRELOAD");
    for (size_t length; list && *(list += strspn(list, " :")); list += length) {
        length = strcspn(list, " :");
        if (!memmem(list, length, RS_SAMPLER_FILE, strlen(RS_SAMPLER_FILE)))
            rs_buffer_printf(out, ":%.*s", (int)length, list);
    }
}

int cli_sampler_prepare(struct cli_sampler *sampler, struct rs_error *error)
{
    if (!find(sampler->path))
        return rs_fail(error, ENOENT,
                       "--heap needs " RS_SAMPLER_FOLDER "/" RS_SAMPLER_FILE ", or a place to write it; set TMPDIR to "
                       "a folder from which programs may run");
    struct rs_buffer *settings = &sampler->settings;
    put_preloads(settings, sampler->path);
    rs_buffer_char(settings, '\0');
    size_t second = settings->size;
    rs_buffer_printf(settings, RS_SAMPLER_VARIABLE "=%" PRIu64, sampler->interval);
    bool ok = *rs_buffer_string(settings) && !settings->failed;
    for (char **setting = environ; ok && *setting; setting++)
        ok = sets(*setting, "LD_PRELOAD") || sets(*setting, RS_SAMPLER_VARIABLE) ||
             rs_vector_push(&sampler->environment, *setting);
    ok = ok && rs_vector_push(&sampler->environment, settings->data) &&
         rs_vector_push(&sampler->environment, settings->data + second) && rs_vector_push(&sampler->environment, NULL);
    return ok ? 0 : rs_fail_memory(error);
}

void cli_sampler_free(struct cli_sampler *sampler)
{
    rs_buffer_free(&sampler->settings);
    rs_vector_free(&sampler->environment);
}
