/* SPDX-License-Identifier: MIT */
#include "object/archive.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/file.h"
#include "object/live.h"
#include "object/naming.h"
#include "object/safe_open.h"
#include "object/zip.h"

/* Only the recorded file can say which member lay where. */
static int keep_if_recorded(int fd, const struct rs_mapping_facts *facts)
{
    struct stat status;
    if (fd >= 0 && (fstat(fd, &status) < 0 || (uint32_t)status.st_ino != (uint32_t)facts->identity.inode))
        rs_file_close(&fd);
    return fd;
}

static int open_archive(struct rs_objects *objects, const struct rs_mapping_facts *facts)
{
    int fd = objects->symfs >= 0 ? rs_safe_open(objects->symfs, facts->path, 0, NULL) : -1;
    if (fd >= 0)
        return fd;
    struct rs_root *root = objects->options.live ? rs_live_root(objects, facts->pid) : NULL;
    fd = keep_if_recorded(rs_safe_open(rs_root_fd(root), facts->path, 0, NULL), facts);
    rs_root_release(root);
    if (fd >= 0 || !objects->options.live)
        return fd;
    char link[RS_MAP_FILES_PATH_SIZE];
    return keep_if_recorded(rs_safe_open(-1, rs_map_files_path(facts, link), 0, NULL), facts);
}

static bool is_elf_at(int fd, uint64_t offset)
{
    char magic[SELFMAG];
    return rs_file_read_at(fd, magic, sizeof magic, offset) == sizeof magic && !memcmp(magic, ELFMAG, sizeof magic);
}

bool rs_archive_member_of(struct rs_objects *objects, const struct rs_mapping_facts *facts,
                          struct rs_mapping_facts *member, char path[PATH_MAX])
{
    if (!facts->page_offset || !facts->identity.inode || facts->path[0] != '/')
        return false;
    struct rs_zip_member found;
    int fd = open_archive(objects, facts), length = (int)rs_path_length_undeleted(facts->path);
    bool is_member = fd >= 0 && !is_elf_at(fd, 0) && rs_zip_find_offset(fd, facts->page_offset, &found) &&
                     is_elf_at(fd, found.offset);
    rs_file_close(&fd);
    if (!is_member || snprintf(path, PATH_MAX, "%.*s" RS_ZIP_MARK "%s%s", length, facts->path, found.name,
                               facts->path + length) >= PATH_MAX)
        return false;
    *member = *facts;
    member->path = path;
    member->page_offset -= found.offset;
    return true;
}
