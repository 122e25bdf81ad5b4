/* SPDX-License-Identifier: MIT */
/* Libraries for zip give a member's contents, but not their offset in the archive, which is all that is wanted here. */
#include "object/zip.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/cursor.h"
#include "base/file.h"

#define END_SIZE 22
#define LOCAL_HEADER_SIZE 30
#define DIRECTORY_LIMIT (64 * RS_MIB)

struct directory {
    void *bytes;
    struct rs_cursor entries;
    uint64_t prefix; /* the size of a script or a program that was put before the archive */
};

static struct rs_cursor little_endian(const void *data, size_t size)
{
    return rs_cursor_over(data, size, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

static bool load_entries(int fd, uint64_t offset, size_t size, struct directory *directory)
{
    free(directory->bytes);
    directory->bytes = malloc(size + 1);
    directory->entries = little_endian(directory->bytes, size);
    return directory->bytes && size >= 4 && rs_file_read_at(fd, directory->bytes, size, offset) == (ssize_t)size &&
           !memcmp(directory->bytes, "PK\1\2", 4);
}

/* The record that ends an archive may be followed by a comment. The caller frees `bytes`. */
static bool read_directory(int fd, struct directory *directory)
{
    struct stat status;
    if (fstat(fd, &status) < 0 || status.st_size < END_SIZE)
        return false;
    size_t size = (size_t)RS_MIN(status.st_size, END_SIZE + UINT16_MAX);
    uint64_t start = (uint64_t)status.st_size - size;
    char *tail = directory->bytes = malloc(size);
    if (!tail || rs_file_read_at(fd, tail, size, start) != (ssize_t)size)
        return false;
    size_t at = size - END_SIZE;
    while (memcmp(tail + at, "PK\5\6", 4) != 0)
        if (!at--)
            return false;
    struct rs_cursor end = little_endian(tail + at + 12, 8);
    uint64_t length = rs_cursor_u32(&end), offset = rs_cursor_u32(&end);
    if (length > DIRECTORY_LIMIT || offset + length > start + at)
        return false;
    if (load_entries(fd, offset, (size_t)length, directory))
        return true;
    directory->prefix = start + at - length - offset;
    return load_entries(fd, directory->prefix + offset, (size_t)length, directory);
}

/* The next stored member, with the offset of its header. */
static bool next_member(struct directory *directory, struct rs_zip_member *member)
{
    struct rs_cursor *cursor = &directory->entries;
    for (const void *magic; (magic = rs_cursor_bytes(cursor, 10)) && !memcmp(magic, "PK\1\2", 4);) {
        uint16_t method = rs_cursor_u16(cursor);
        rs_cursor_bytes(cursor, 8);
        member->size = rs_cursor_u32(cursor);
        rs_cursor_u32(cursor);
        size_t name_size = rs_cursor_u16(cursor), extra_size = rs_cursor_u16(cursor);
        size_t comment_size = rs_cursor_u16(cursor);
        rs_cursor_bytes(cursor, 8);
        member->offset = directory->prefix + rs_cursor_u32(cursor);
        const char *name = rs_cursor_bytes(cursor, name_size);
        rs_cursor_bytes(cursor, extra_size + comment_size);
        if (!cursor->failed && !method && name_size < sizeof member->name) {
            snprintf(member->name, sizeof member->name, "%.*s", (int)name_size, name);
            return true;
        }
    }
    return false;
}

/* The padding that aligns a member is only in its own header. */
static bool skip_header(int fd, struct rs_zip_member *member)
{
    char header[LOCAL_HEADER_SIZE];
    if (rs_file_read_at(fd, header, sizeof header, member->offset) != sizeof header || memcmp(header, "PK\3\4", 4) != 0)
        return false;
    struct rs_cursor sizes = little_endian(header + sizeof header - 4, 4);
    member->offset += sizeof header + rs_cursor_u16(&sizes);
    member->offset += rs_cursor_u16(&sizes);
    return true;
}

bool rs_zip_find_name(int fd, const char *name, struct rs_zip_member *member)
{
    struct directory directory = {0};
    bool found = false;
    if (read_directory(fd, &directory))
        while (!found && next_member(&directory, member))
            found = !strcmp(member->name, name);
    free(directory.bytes);
    return found && skip_header(fd, member);
}

bool rs_zip_find_offset(int fd, uint64_t offset, struct rs_zip_member *member)
{
    struct directory directory = {0};
    bool found = false;
    if (read_directory(fd, &directory)) {
        for (struct rs_zip_member next; next_member(&directory, &next);) {
            if (next.offset < offset && (!found || next.offset > member->offset)) {
                *member = next;
                found = true;
            }
        }
    }
    free(directory.bytes);
    return found && skip_header(fd, member) && offset - member->offset < member->size;
}
