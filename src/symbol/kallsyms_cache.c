/* SPDX-License-Identifier: MIT */
#include "symbol/kallsyms_cache.h"

#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/fnv.h"
#include "base/new_file.h"
#include "object/kallsyms.h"

#define KEY_SIZE 128

/* Each load of a module gets a new inode, even at the same address and size. 0 when sysfs is not there. */
static uint64_t digest_modules(void)
{
    DIR *folder = opendir("/sys/module");
    if (!folder)
        return 0;
    uint64_t digest = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        digest += entry->d_name[0] == '.' ? 0 : rs_fnv1a(RS_FNV_BASIS, (char *)&entry->d_ino, sizeof(ino_t));
    closedir(folder);
    return digest;
}

/* The copy's last line, which also shows that it is whole. There is none for a user who sees no addresses. */
static bool make_key(char key[KEY_SIZE])
{
    struct rs_kernel_text text;
    char boot[40];
    bool sees_addresses = rs_kernel_text_read(RS_KALLSYMS_PATH, false, &text, NULL) == 0 && text.start;
    rs_vector_free(&text.trampolines);
    uint64_t modules = sees_addresses ? digest_modules() : 0;
    return modules && rs_file_read_text(boot, sizeof boot, "/proc/sys/kernel/random/boot_id") > 0 &&
           snprintf(key, KEY_SIZE, "# boot %s, modules %016" PRIx64 "\n", boot, modules) > 0;
}

/* Under sudo or in a container, any of the folders may be another user's, in which root must leave nothing. */
static bool find_folder(char folder[PATH_MAX])
{
    const char *cache = secure_getenv("XDG_CACHE_HOME"), *base = cache && *cache ? cache : secure_getenv("HOME");
    if (secure_getenv("RINGSIDE_NO_CACHE") || !base || base[0] != '/')
        return false;
    const char *const steps[] = {"", base == cache ? "" : "/.cache", base == cache ? "/ringside" : "/.cache/ringside"};
    struct stat status;
    for (size_t i = 0; i < RS_COUNT_OF(steps); i++)
        if (snprintf(folder, PATH_MAX, "%s%s", base, steps[i]) >= PATH_MAX ||
            (stat(folder, &status) == 0 ? status.st_uid != geteuid() : !*steps[i]))
            return false;
    return true;
}

static int open_copy(const char *path, const char *key)
{
    int fd = rs_file_open_regular(path, NULL);
    char last[KEY_SIZE];
    ssize_t size = (ssize_t)strlen(key);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0 || status.st_uid != geteuid() || status.st_size < size ||
        rs_file_read_at(fd, last, (size_t)size, (uint64_t)(status.st_size - size)) != size ||
        memcmp(last, key, (size_t)size) != 0)
        rs_file_close(&fd);
    return fd;
}

static bool write_copy(const char *folder, const char *path, const char *key)
{
    /* A limit on the size of files ends a process that passes it. */
    struct rlimit size;
    if (getrlimit(RLIMIT_FSIZE, &size) < 0 || size.rlim_cur != RLIM_INFINITY || rs_make_directories(folder, NULL) < 0)
        return false;
    struct rs_new_file file = {0};
    int fd = rs_new_file_create(&file, path), symbols = fd < 0 ? -1 : rs_file_open_regular(RS_KALLSYMS_PATH, NULL);
    bool ok = symbols >= 0;
    char block[16 * RS_KIB];
    for (ssize_t got = 1; ok && got;)
        ok = (got = read(symbols, block, sizeof block)) >= 0 && rs_file_write_all(fd, block, (size_t)got) == 0;
    ok = ok && rs_file_write_all(fd, key, strlen(key)) == 0 && rs_new_file_link(&file, fd, path) == 0 &&
         rs_new_file_publish(&file, path) == 0;
    rs_new_file_discard(&file);
    rs_file_close(&symbols);
    rs_file_close(&fd);
    return ok;
}

int rs_kallsyms_cache_open(void)
{
    char key[KEY_SIZE], folder[PATH_MAX], path[PATH_MAX];
    if (!find_folder(folder) || !make_key(key) || snprintf(path, sizeof path, "%s/kallsyms", folder) >= PATH_MAX)
        return -1;
    int fd = open_copy(path, key);
    return fd < 0 && write_copy(folder, path, key) ? open_copy(path, key) : fd;
}
