/* SPDX-License-Identifier: MIT */
#include "object/section.h"

#include <endian.h>
#include <lzma.h>
#include <stdio.h>
#include <zlib.h>
#include <zstd.h>

#include "base/buffer.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

#define CHUNK_SIZE (32 * RS_KIB)
/* Debug information shrinks to a third or so; a section that claims far more is an attack on our memory. */
#define EXPANSION_LIMIT 256
#define STRING_LIMIT RS_MIB

struct rs_section_inflater {
    z_stream zlib;
    ZSTD_DStream *zstd;
    uint64_t taken; /* from the file */
    size_t used, filled;
    uint8_t input[CHUNK_SIZE];
};

static bool read_compression_header(struct rs_section *section, bool is_old_form)
{
    uint8_t bytes[24];
    size_t size = is_old_form || section->elf->address_size == 4 ? 12 : 24;
    if (section->file_size < size || !rs_elf_read(section->elf, section->file_offset, bytes, size))
        return false;
    struct rs_cursor header = rs_cursor_over(bytes, size, !is_old_form && section->elf->swap);
    section->compression = rs_cursor_u32(&header);
    if (is_old_form) {
        section->compression = memcmp(bytes, "ZLIB", 4) ? 0 : ELFCOMPRESS_ZLIB;
        section->size = be64toh(rs_cursor_u64(&header));
    } else {
        rs_cursor_seek(&header, section->elf->address_size);
        section->size = rs_elf_word(section->elf, &header);
    }
    section->file_offset += size;
    section->file_size -= size;
    return (section->compression == ELFCOMPRESS_ZLIB || section->compression == ELFCOMPRESS_ZSTD) &&
           section->size / EXPANSION_LIMIT <= section->file_size + 4 * RS_KIB;
}

bool rs_section_open(struct rs_section *section, const struct rs_elf *elf, const char *name)
{
    char old_name[48];
    snprintf(old_name, sizeof old_name, ".z%s", name + 1);
    const struct rs_elf_section *found = rs_elf_section_named(elf, name);
    bool is_old_form = !found && (found = rs_elf_section_named(elf, old_name));
    *section = (struct rs_section){0};
    if (!found)
        return false;
    *section =
        (struct rs_section){.elf = elf, .size = found->size, .file_offset = found->offset, .file_size = found->size};
    if (((is_old_form || found->flags & SHF_COMPRESSED) && !read_compression_header(section, is_old_form)) ||
        section->size >= RS_MIN(RS_ELF_SECTION_LIMIT, SIZE_MAX / 2))
        *section = (struct rs_section){.failed = true};
    return section->size > 0;
}

static void free_unpacker(struct rs_section *section)
{
    if (!section->unpacker)
        return;
    inflateEnd(&section->unpacker->zlib);
    ZSTD_freeDStream(section->unpacker->zstd);
    free(section->unpacker);
    section->unpacker = NULL;
}

void rs_section_close(struct rs_section *section)
{
    free_unpacker(section);
    free(section->chunk_loaded);
    free(section->data);
    *section = (struct rs_section){0};
}

static bool start_unpacker(struct rs_section *section)
{
    struct rs_section_inflater *unpacker = section->unpacker = calloc(1, sizeof *unpacker);
    if (!unpacker)
        return false;
    if (section->compression == ELFCOMPRESS_ZSTD)
        return (unpacker->zstd = ZSTD_createDStream()) != NULL;
    /* The checksum comes at an end that we seldom reach. */
    return inflateInit(&unpacker->zlib) == Z_OK && inflateValidate(&unpacker->zlib, 0) == Z_OK;
}

/* False when the data is damaged, or ends too soon. */
static bool unpack_some(struct rs_section *section, size_t wanted)
{
    struct rs_section_inflater *unpacker = section->unpacker;
    if (unpacker->used == unpacker->filled) {
        unpacker->used = 0;
        unpacker->filled = (size_t)RS_MIN(CHUNK_SIZE, section->file_size - unpacker->taken);
        if (!rs_elf_read(section->elf, section->file_offset + unpacker->taken, unpacker->input, unpacker->filled))
            return false;
        unpacker->taken += unpacker->filled;
    }
    ZSTD_inBuffer in = {unpacker->input + unpacker->used, unpacker->filled - unpacker->used, 0};
    ZSTD_outBuffer out = {section->data + section->ready, wanted, 0};
    if (unpacker->zstd) {
        if (ZSTD_isError(ZSTD_decompressStream(unpacker->zstd, &out, &in)))
            return false;
    } else {
        z_stream *zlib = &unpacker->zlib;
        zlib->next_in = unpacker->input + unpacker->used;
        zlib->avail_in = (uInt)in.size;
        zlib->next_out = out.dst;
        zlib->avail_out = (uInt)out.size;
        if (inflate(zlib, Z_NO_FLUSH) < 0)
            return false;
        in.pos = in.size - zlib->avail_in;
        out.pos = out.size - zlib->avail_out;
    }
    unpacker->used += in.pos;
    section->ready += out.pos;
    return in.pos || out.pos;
}

static bool unpack_to(struct rs_section *section, uint64_t end)
{
    end = RS_MIN(rs_align_up(end, CHUNK_SIZE), section->size);
    bool good = section->unpacker || start_unpacker(section);
    while (good && section->ready < end)
        good = unpack_some(section, (size_t)RS_MIN(end - section->ready, 16 * RS_MIB));
    if (!good || section->ready == section->size)
        free_unpacker(section);
    return good;
}

static bool read_chunks(struct rs_section *section, uint64_t start, uint64_t end)
{
    if (!section->chunk_loaded && !(section->chunk_loaded = calloc(section->size / CHUNK_SIZE + 1, 1)))
        return false;
    size_t last = (size_t)((end - 1) / CHUNK_SIZE);
    for (size_t first = (size_t)(start / CHUNK_SIZE), past; first <= last; first = past + 1) {
        for (past = first; past <= last && !section->chunk_loaded[past]; past++)
            section->chunk_loaded[past] = true;
        size_t from = first * CHUNK_SIZE, to = (size_t)RS_MIN(past * CHUNK_SIZE, section->size);
        if (past > first && !rs_elf_read(section->elf, section->file_offset + from, section->data + from, to - from))
            return false;
    }
    if (start <= section->ready)
        section->ready = RS_MIN((last + 1) * CHUNK_SIZE, section->size);
    return true;
}

static bool make_ready(struct rs_section *section, uint64_t start, uint64_t end)
{
    if (end <= section->ready)
        return true;
    /* Pages of the allocation that are never touched take no memory. */
    section->failed = section->failed || (!section->data && !(section->data = malloc((size_t)section->size))) ||
                      !(section->compression ? unpack_to(section, end) : read_chunks(section, start, end));
    return !section->failed;
}

struct rs_cursor rs_section_cursor(struct rs_section *section, uint64_t offset, uint64_t size)
{
    size = offset < section->size ? RS_MIN(size, section->size - offset) : 0;
    if (size && make_ready(section, offset, offset + size))
        return rs_cursor_over(section->data + offset, (size_t)size, section->elf->swap);
    struct rs_cursor nothing = rs_cursor_over(NULL, 0, false);
    rs_cursor_fail(&nothing);
    return nothing;
}

const char *rs_section_string(struct rs_section *section, uint64_t offset)
{
    for (size_t window = 256; window <= STRING_LIMIT; window *= 16) {
        struct rs_cursor cursor = rs_section_cursor(section, offset, window);
        if (memchr(cursor.at, '\0', rs_cursor_left(&cursor)))
            return (const char *)cursor.at;
    }
    return NULL;
}

bool rs_elf_has_dwarf(const struct rs_elf *elf)
{
    return rs_elf_section_named(elf, ".debug_info") || rs_elf_section_named(elf, ".zdebug_info");
}

static bool unpack_xz(const void *packed, size_t size, struct rs_buffer *image)
{
    lzma_stream stream = LZMA_STREAM_INIT;
    lzma_ret status = lzma_stream_decoder(&stream, 256 * RS_MIB, 0);
    stream.next_in = packed;
    stream.avail_in = size;
    while (status == LZMA_OK && image->size / EXPANSION_LIMIT <= size &&
           (stream.next_out = (uint8_t *)rs_buffer_room(image, CHUNK_SIZE))) {
        stream.avail_out = CHUNK_SIZE;
        status = lzma_code(&stream, LZMA_FINISH);
        image->size += CHUNK_SIZE - stream.avail_out;
    }
    lzma_end(&stream);
    return status == LZMA_STREAM_END;
}

struct rs_elf *rs_elf_mini_debug_info(const struct rs_elf *elf)
{
    const struct rs_elf_section *section = rs_elf_section_named(elf, ".gnu_debugdata");
    void *packed = section ? rs_elf_load(elf, section->offset, section->size) : NULL;
    struct rs_buffer image = {0};
    struct rs_elf *mini = NULL;
    if (packed && unpack_xz(packed, (size_t)section->size, &image))
        mini = rs_elf_from_memory(image.data, image.size, NULL);
    rs_buffer_free(&image);
    free(packed);
    return mini;
}
