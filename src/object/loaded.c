/* SPDX-License-Identifier: MIT */
#include "object/loaded.h"

#include <unistd.h>

#include "object/files.h"
#include "object/naming.h"
#include "object/task_memory.h"
#include "perfdata/header.h"

#define PROBE_SIZE (4 * RS_KIB)
#define PROBE_COUNT 4
#define SEGMENT_LIMIT 64

static const struct rs_mmap_record *line_at(const struct rs_task_maps *maps, uint64_t address)
{
    for (size_t i = 0; i < maps->lines.count; i++)
        if (address - maps->lines.items[i].start < maps->lines.items[i].length)
            return &maps->lines.items[i];
    return NULL;
}

static bool has_path(const struct rs_mmap_record *line, const char *path)
{
    size_t length = rs_path_length_undeleted(path);
    return rs_path_length_undeleted(line->path) == length && !strncmp(line->path, path, length);
}

/* Where there is a build id, that decides. */
static const struct rs_mmap_record *find_code(struct rs_task_maps *maps, const struct rs_mapping_facts *facts)
{
    const struct rs_mmap_record *line =
        rs_task_maps_read((pid_t)facts->pid, (pid_t)facts->tid, maps) == 0 ? line_at(maps, facts->start) : NULL;
    if (!line || !line->inode || line->offset + (facts->start - line->start) != facts->page_offset)
        return NULL;
    return facts->identity.build_id.size || (line->inode == facts->identity.inode && has_path(line, facts->path))
               ? line
               : NULL;
}

static bool is_part(const struct rs_mmap_record *line, const struct rs_mmap_record *code)
{
    return line->prot && line->inode == code->inode && line->major == code->major && line->minor == code->minor;
}

static bool starts_elf(const struct rs_mapping_facts *facts, const struct rs_mmap_record *line)
{
    char magic[SELFMAG];
    return !line->offset && rs_task_memory_read((pid_t)facts->tid, line->start, magic, SELFMAG) == SELFMAG &&
           !memcmp(magic, ELFMAG, SELFMAG);
}

/* The last page of a mapping may lie past the end of its file, so only the code must be there whole. */
static char *copy_parts(const struct rs_mapping_facts *facts, const struct rs_task_maps *maps,
                        const struct rs_mmap_record *code, size_t limit, size_t *size)
{
    const struct rs_mmap_record *lines = maps->lines.items;
    uint64_t extent = 0;
    bool is_elf = false;
    for (const struct rs_mmap_record *line = lines; line < lines + maps->lines.count; line++) {
        if (is_part(line, code)) {
            extent = RS_MAX(extent, line->offset + line->length);
            is_elf = is_elf || starts_elf(facts, line);
        }
    }
    char *image = is_elf && extent <= limit ? calloc(1, *size = (size_t)extent) : NULL;
    for (const struct rs_mmap_record *line = lines; image && line < lines + maps->lines.count; line++) {
        if (is_part(line, code) && rs_task_memory_read((pid_t)facts->tid, line->start, image + line->offset,
                                                       (size_t)line->length) < (line == code ? line->length : 0)) {
            free(image);
            return NULL;
        }
    }
    return image;
}

struct rs_elf *rs_elf_of_mapping(const struct rs_mapping_facts *facts, size_t limit)
{
    struct rs_task_maps maps = {0};
    size_t size = 0;
    const struct rs_mmap_record *code = find_code(&maps, facts);
    uint64_t inode = code ? code->inode : 0;
    char *image = code ? copy_parts(facts, &maps, code, limit, &size) : NULL;
    struct rs_elf *elf = image ? rs_elf_adopt_loaded(image, size, facts->start, facts->page_offset) : NULL;
    /* The process ran on, and may have put another file there. */
    const struct rs_binary_id *id = &facts->identity.build_id;
    if (elf && (!(code = find_code(&maps, facts)) || code->inode != inode ||
                (id->size && !rs_binary_id_equal(id, &elf->build_id)))) {
        rs_elf_release(elf);
        elf = NULL;
    }
    rs_task_maps_free(&maps);
    return elf;
}

enum likeness {
    UNKNOWN,
    SAME,
    OTHER
};

/* A few patches, such as breakpoints, do not count. */
static enum likeness compare_code(const struct rs_elf *elf, const struct rs_mapping_facts *place)
{
    uint64_t length = place->page_offset < elf->size ? RS_MIN(place->length, elf->size - place->page_offset) : 0;
    size_t written = 0, counted = 0, equal = 0;
    for (uint64_t at = 0; at < length; at += RS_MAX(length / PROBE_COUNT, PROBE_SIZE)) {
        uint8_t filed[PROBE_SIZE], loaded[PROBE_SIZE];
        size_t size = (size_t)RS_MIN(length - at, PROBE_SIZE);
        if (!rs_elf_read(elf, place->page_offset + at, filed, size) ||
            rs_task_memory_read((pid_t)place->tid, place->start + at, loaded, size) < size)
            return UNKNOWN;
        /* Padding is like any unused memory. */
        for (size_t i = 0; i < size; i++) {
            written += loaded[i] != 0;
            counted += filed[i] || loaded[i];
            equal += filed[i] && filed[i] == loaded[i];
        }
    }
    return !written ? UNKNOWN : equal >= counted - counted / 32 ? SAME : OTHER;
}

static bool is_still_mapped(const struct rs_mapping_facts *facts)
{
    struct rs_task_maps maps = {0};
    const struct rs_mmap_record *line =
        rs_task_maps_read((pid_t)facts->pid, (pid_t)facts->tid, &maps) == 0 ? line_at(&maps, facts->start) : NULL;
    bool remains = line && has_path(line, facts->path);
    rs_task_maps_free(&maps);
    return remains;
}

bool rs_object_was_moved(struct rs_object *object, const struct rs_mapping_facts *place, bool is_still_loaded)
{
    const struct rs_objects_options *options = &rs_object_state(object)->objects->options;
    /* Our own recorder has looked, and follows moved code with a record that says so. */
    if (!options->live)
        return is_still_loaded && options->header->recorder != RS_RECORDED_BY_RINGSIDE;
    const struct rs_elf *elf = rs_object_elf(object);
    enum likeness likeness = elf ? compare_code(elf, place) : UNKNOWN;
    /* A library may have been opened there again since. */
    return is_still_loaded ? likeness != OTHER : likeness == SAME && is_still_mapped(place);
}

static bool find_with_bias(const struct rs_elf *elf, uint64_t bias, struct rs_mapping_facts *place)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    for (size_t i = 0; i < elf->segments.count; i++) {
        const struct rs_elf_segment *segment = &elf->segments.items[i];
        uint64_t address = bias + segment->address, start = RS_MAX(address & ~(page - 1), place->start);
        uint64_t end = RS_MIN(rs_align_up(address + segment->size, page), place->start + place->length);
        struct rs_mapping_facts code = *place;
        code.start = start;
        code.length = end - start;
        code.page_offset = segment->offset + (start - address);
        if (segment->type == PT_LOAD && segment->flags & PF_X && start < end && compare_code(elf, &code) == SAME) {
            *place = code;
            return true;
        }
    }
    return false;
}

bool rs_elf_find_moved_code(const struct rs_elf *elf, const struct rs_mmap_record *neighbour,
                            struct rs_mapping_facts *place)
{
    /* Segments may share a page of the file, so the neighbour may be any of several. */
    uint64_t bias;
    for (size_t i = 0; elf->segments.count <= SEGMENT_LIMIT && i < elf->segments.count; i++)
        if (rs_elf_load_bias(&elf->segments.items[i], neighbour->start, neighbour->offset, &bias) &&
            find_with_bias(elf, bias, place))
            return true;
    return false;
}
