/* SPDX-License-Identifier: MIT */
#include "symbol/dwarf/split.h"

/* Where one unit's parts start in the sections of a package. In a .dwo file all are 0. */
struct contribution {
    uint64_t info, abbrev, str_offsets, rnglists;
};

static bool is_split_file(const struct rs_elf *candidate, const void *context RS_UNUSED)
{
    return rs_elf_section_named(candidate, ".debug_info.dwo") || rs_elf_section_named(candidate, ".zdebug_info.dwo");
}

static bool read_unit(struct rs_dwarf_file *file, struct contribution at, const struct rs_dwarf_unit *skeleton,
                      struct rs_dwarf_unit *unit)
{
    if (!rs_dwarf_unit_read(file, at.info, at.abbrev, true, unit) || unit->dwo_id != skeleton->dwo_id)
        return false;
    /* It has no attributes for its bases: they lie just past the headers of its tables. */
    bool is_standard = unit->format.version >= 5;
    unsigned length_size = unit->format.offset_size == 8 ? 12 : 4;
    unit->str_offsets_base = at.str_offsets + (is_standard ? length_size + 4 : 0);
    unit->rnglists_base = at.rnglists + length_size + 8;
    unit->ranges_base = is_standard ? at.rnglists : skeleton->root.at[RS_AT_GNU_RANGES_BASE].number;
    unit->address_file = skeleton->file;
    unit->addr_base = skeleton->addr_base;
    unit->base_address = skeleton->base_address;
    return true;
}

/* The index is a hash table of ids, the row of each, and a table of offsets with a column for each section. */
static bool find_in_package(struct rs_section *section, uint64_t id, struct contribution *at)
{
    struct rs_cursor index = rs_section_cursor(section, 0, section->size), standard = index;
    bool is_standard = rs_cursor_u16(&standard) == 5;
    rs_cursor_u32(&index);
    uint32_t column_count = rs_cursor_u32(&index), row_count = rs_cursor_u32(&index);
    uint32_t slot_count = rs_cursor_u32(&index), row = 0;
    struct rs_cursor ids = rs_cursor_slice(&index, slot_count * UINT64_C(8));
    struct rs_cursor rows = rs_cursor_slice(&index, slot_count * UINT64_C(4));
    for (uint64_t probes = 0, slot = id; probes < slot_count && !index.failed; probes++, slot += id >> 32 | 1) {
        rs_cursor_seek(&ids, (slot & (slot_count - 1)) * 8);
        rs_cursor_seek(&rows, (slot & (slot_count - 1)) * 4);
        uint32_t found = rs_cursor_u32(&rows);
        if (!found || rs_cursor_u64(&ids) == id) {
            row = found;
            break;
        }
    }
    if (!row || row > row_count)
        return false;
    struct rs_cursor kinds = rs_cursor_slice(&index, column_count * UINT64_C(4));
    rs_cursor_array(&index, (row - UINT64_C(1)) * column_count, 4);
    while (rs_cursor_left(&kinds)) {
        uint32_t kind = rs_cursor_u32(&kinds), offset = rs_cursor_u32(&index);
        if (kind == DW_SECT_INFO)
            at->info = offset;
        else if (kind == DW_SECT_ABBREV)
            at->abbrev = offset;
        else if (kind == DW_SECT_STR_OFFSETS)
            at->str_offsets = offset;
        else if (kind == DW_SECT_RNGLISTS && is_standard)
            at->rnglists = offset;
    }
    return !index.failed;
}

static bool read_from_package(struct rs_dwarf_splits *splits, const struct rs_search *search,
                              const struct rs_dwarf_unit *skeleton, struct rs_dwarf_unit *unit)
{
    if (!splits->package_sought) {
        struct rs_elf *elf = rs_search_path(search, is_split_file, NULL, "%s.dwp", search->path);
        if (!elf)
            elf = rs_search_path(search, is_split_file, NULL, "/usr/lib/debug%s.dwp", search->path);
        if (elf && (splits->package = rs_dwarf_file_new(elf, true)))
            rs_section_open(&splits->package_index, elf, ".debug_cu_index");
        splits->package_sought = true;
    }
    struct contribution at = {0};
    return splits->package && find_in_package(&splits->package_index, skeleton->dwo_id, &at) &&
           read_unit(splits->package, at, skeleton, unit);
}

/* Takes over `elf`, which may be NULL. Type units may come before the one that we want. */
static bool read_from_file(struct rs_dwarf_splits *splits, struct rs_elf *elf, const struct rs_dwarf_unit *skeleton,
                           struct rs_dwarf_unit *unit)
{
    struct rs_dwarf_file *file = elf ? rs_dwarf_file_new(elf, true) : NULL;
    struct contribution at = {0};
    for (size_t number = 0; file && rs_dwarf_unit_offset(file, number, &at.info); number++)
        if (read_unit(file, at, skeleton, unit) && rs_vector_push(&splits->files, file))
            return true;
    rs_dwarf_file_free(file);
    return false;
}

bool rs_dwarf_split_read(struct rs_dwarf_splits *splits, const struct rs_search *search,
                         const struct rs_dwarf_unit *skeleton, struct rs_dwarf_unit *unit)
{
    if (read_from_package(splits, search, skeleton, unit))
        return true;
    const char *name = rs_dwarf_string(skeleton, skeleton->root.at[RS_AT_DWO_NAME]);
    const char *build_folder = rs_dwarf_string(skeleton, skeleton->root.at[RS_AT_COMP_DIR]);
    if (!name)
        return false;
    /* Where it was built; then, for a tree that was moved, from the binary's folder, and in that folder itself. */
    const char *last_slash = strrchr(name, '/');
    const struct {
        const char *folder;
        int folder_length;
        const char *name;
    } places[] = {
        {build_folder ? build_folder : "", name[0] == '/' || !build_folder ? 0 : (int)strlen(build_folder), name},
        {search->path, rs_folder_length(search->path), name},
        {search->path, rs_folder_length(search->path), last_slash ? last_slash + 1 : name},
    };
    for (size_t i = 0; i < RS_COUNT_OF(places); i++) {
        struct rs_elf *elf = rs_search_path(search, is_split_file, NULL, "%.*s/%s", places[i].folder_length,
                                            places[i].folder, places[i].name);
        if (read_from_file(splits, elf, skeleton, unit))
            return true;
    }
    return false;
}

void rs_dwarf_splits_free(struct rs_dwarf_splits *splits)
{
    for (size_t i = 0; i < splits->files.count; i++)
        rs_dwarf_file_free(splits->files.items[i]);
    rs_vector_free(&splits->files);
    rs_section_close(&splits->package_index);
    rs_dwarf_file_free(splits->package);
}
