/* SPDX-License-Identifier: MIT */
#include "perfdata/sections.h"

#include <endian.h>

#include "base/cursor.h"

#define CONTAINER_VERSION 1
#define FLAG_UNFINISHED 1u
#define NOTES_TAG "NOTES"
#define NOTES_VERSION 1
#define TAG_SIZE 8
#define PIECE_PAYLOAD (32 * RS_KIB)

static void write_section(struct rs_buffer *out, const char *tag, uint32_t version, const void *data, size_t size)
{
    rs_buffer_text(out, tag);
    rs_buffer_fill(out, 0, TAG_SIZE - strlen(tag));
    rs_buffer_u32(out, htole32(version));
    rs_buffer_u32(out, 0);
    rs_buffer_u64(out, htole64(size));
    rs_buffer_add(out, data, size);
    rs_buffer_fill(out, 0, rs_align_up(size, 8) - size);
}

static void write_notes(struct rs_buffer *out, const struct rs_header *header)
{
    struct rs_buffer notes = {0};
    for (size_t i = 0; i < header->notes.count; i++) {
        const struct rs_header_pair *note = &header->notes.items[i];
        rs_buffer_add(&notes, note->key, strlen(note->key) + 1);
        rs_buffer_add(&notes, note->value, strlen(note->value) + 1);
    }
    write_section(out, NOTES_TAG, NOTES_VERSION, notes.data, notes.size);
    out->failed |= notes.failed;
    rs_buffer_free(&notes);
}

void rs_sections_write(struct rs_buffer *out, const struct rs_header *header, bool unfinished)
{
    rs_buffer_u64(out, htole64(RS_PIECE_MAGIC));
    rs_buffer_u32(out, htole32(CONTAINER_VERSION));
    rs_buffer_u32(out, htole32(unfinished ? FLAG_UNFINISHED : 0));
    write_notes(out, header);
    for (size_t i = 0; i < header->sections.count && !unfinished; i++) {
        const struct rs_header_section *section = &header->sections.items[i];
        write_section(out, section->tag, section->version, section->contents.data, section->contents.size);
    }
}

static int read_notes(struct rs_header *header, struct rs_cursor *notes)
{
    int result = 0;
    while (rs_cursor_left(notes) && !result) {
        const char *key = rs_cursor_string(notes), *value = rs_cursor_string(notes);
        result = notes->failed ? -EBADMSG : rs_header_set_note(header, key, value, NULL);
    }
    return result;
}

static int read_section(struct rs_header *header, struct rs_cursor *container)
{
    const char *tag = rs_cursor_bytes(container, TAG_SIZE);
    uint32_t version = rs_cursor_u32(container);
    rs_cursor_u32(container);
    uint64_t size = rs_cursor_u64(container);
    struct rs_cursor contents = rs_cursor_slice(container, size);
    rs_cursor_bytes(container, rs_align_up(size, 8) - size);
    if (!tag || container->failed || tag[TAG_SIZE - 1])
        return -EBADMSG;
    if (!strcmp(tag, NOTES_TAG))
        return version == NOTES_VERSION ? read_notes(header, &contents) : 0;
    return rs_header_set_section(header, tag, version, contents.at, rs_cursor_left(&contents), NULL);
}

int rs_sections_read(struct rs_header *header, const void *container, size_t size)
{
    struct rs_cursor cursor = rs_cursor_over(container, size, BYTE_ORDER == BIG_ENDIAN);
    /* Another tool may come to use the same feature bit, and a later release another container. */
    if (rs_cursor_u64(&cursor) != RS_PIECE_MAGIC || rs_cursor_u32(&cursor) != CONTAINER_VERSION)
        return 0;
    header->recorder = RS_RECORDED_BY_RINGSIDE;
    header->is_unfinished = rs_cursor_u32(&cursor) & FLAG_UNFINISHED;
    int result = 0;
    while (rs_cursor_left(&cursor) && !result)
        result = read_section(header, &cursor);
    return result == -ENOMEM || !result ? result : -EBADMSG;
}

static void write_piece(struct rs_buffer *out, uint64_t total, uint64_t offset, const void *data, size_t size)
{
    size_t used = sizeof(struct rs_piece_record) + size, padded = RS_MAX(used, RS_PIECE_MIN_SIZE);
    struct rs_piece_record piece = {{RS_FILE_RECORD_EVENT_TYPE, 0, (uint16_t)padded}, RS_PIECE_MAGIC, total, offset};
    rs_buffer_add(out, &piece, sizeof piece);
    rs_buffer_add(out, data, size);
    rs_buffer_fill(out, 0, padded - used);
}

void rs_sections_write_pieces(struct rs_buffer *out, const struct rs_header *header, bool unfinished)
{
    struct rs_buffer container = {0};
    rs_sections_write(&container, header, unfinished);
    out->failed |= container.failed;
    for (size_t at = 0; at < container.size; at += PIECE_PAYLOAD)
        write_piece(out, container.size, at, container.data + at, RS_MIN(container.size - at, PIECE_PAYLOAD));
    rs_buffer_free(&container);
}

void rs_sections_write_last_piece(struct rs_buffer *out)
{
    write_piece(out, 0, out->size, NULL, 0);
}
