/* SPDX-License-Identifier: MIT */
#include "object/identity.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

#include "base/cursor.h"
#include "base/file.h"
#include "object/elf_file.h"

struct rs_binary_id rs_binary_id_from(const void *bytes, size_t size)
{
    static const struct rs_binary_id none;
    struct rs_binary_id id = {.size = (uint8_t)RS_MIN(size, sizeof id.bytes)};
    if (id.size)
        memcpy(id.bytes, bytes, id.size);
    /* Recorders write zeroes for a file that they could not read. */
    return memcmp(id.bytes, none.bytes, sizeof id.bytes) ? id : none;
}

bool rs_binary_id_equal(const struct rs_binary_id *a, const struct rs_binary_id *b)
{
    return a->size && b->size && !memcmp(a->bytes, b->bytes, sizeof a->bytes);
}

char *rs_binary_id_format(const struct rs_binary_id *id, char text[RS_BINARY_ID_TEXT_SIZE])
{
    text[0] = '\0';
    for (size_t i = 0; i < id->size; i++)
        snprintf(text + 2 * i, 3, "%02x", id->bytes[i]);
    return text;
}

struct rs_binary_id rs_binary_id_in_notes(const void *notes, size_t size, bool swap, size_t alignment)
{
    struct rs_cursor cursor = rs_cursor_over(notes, size, swap);
    while (rs_cursor_left(&cursor)) {
        uint32_t owner_size = rs_cursor_u32(&cursor), value_size = rs_cursor_u32(&cursor);
        uint32_t type = rs_cursor_u32(&cursor);
        const char *owner = rs_cursor_bytes(&cursor, owner_size);
        rs_cursor_seek(&cursor, rs_align_up(rs_cursor_offset(&cursor), alignment));
        const void *value = rs_cursor_bytes(&cursor, value_size);
        if (!cursor.failed && type == NT_GNU_BUILD_ID && owner_size == 4 && !memcmp(owner, "GNU", 4))
            return rs_binary_id_from(value, value_size);
        rs_cursor_seek(&cursor, rs_align_up(rs_cursor_offset(&cursor), alignment));
    }
    return (struct rs_binary_id){0};
}

struct rs_binary_id rs_binary_id_of_file(int fd)
{
    struct rs_binary_id id = {0};
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    struct rs_elf *elf = copy < 0 ? NULL : rs_elf_adopt(copy, NULL, NULL);
    if (elf)
        id = elf->build_id;
    rs_elf_release(elf);
    return id;
}

static struct rs_binary_id id_in_notes_file(const char *path)
{
    struct rs_binary_id id = {0};
    struct rs_buffer notes = {0};
    if (rs_file_load(path, RS_MIB, &notes, NULL) == 0)
        id = rs_binary_id_in_notes(notes.data, notes.size, false, 4);
    rs_buffer_free(&notes);
    return id;
}

struct rs_binary_id rs_binary_id_of_kernel(void)
{
    return id_in_notes_file("/sys/kernel/notes");
}

struct rs_binary_id rs_binary_id_of_module(const char *name)
{
    char path[PATH_MAX];
    if (strchr(name, '/'))
        return (struct rs_binary_id){0};
    snprintf(path, sizeof path, "/sys/module/%s/notes/.note.gnu.build-id", name);
    return id_in_notes_file(path);
}
