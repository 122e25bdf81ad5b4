/* SPDX-License-Identifier: MIT */
#include "symbol/dwarf/scopes.h"

#define DEPTH_LIMIT 1024
#define REFERENCE_LIMIT 16

/* Returns the scope that the entry's children are in. Sets *good to false on failure. */
static uint32_t add_scope(struct rs_dwarf_scopes *scopes, const struct rs_dwarf_entry *entry, uint64_t offset,
                          uint32_t parent, bool *good)
{
    const struct rs_dwarf_value *at = entry->at;
    bool is_inlined = entry->tag == DW_TAG_inlined_subroutine;
    if (is_inlined && parent == RS_NONE)
        return RS_NONE;
    size_t id = scopes->all.count, ranges_before = scopes->coverage.ranges.all.count;
    *good = id < RS_NONE && rs_vector_reserve(&scopes->all, 1);
    if (*good)
        rs_dwarf_cover_entry(&scopes->coverage, scopes->unit, entry, id);
    /* A declaration, or a function that the linker discarded. */
    if (!*good || (!is_inlined && scopes->coverage.ranges.all.count == ranges_before))
        return RS_NONE;
    scopes->all.items[scopes->all.count++] = (struct rs_dwarf_scope){
        .entry = offset,
        .parent = is_inlined ? parent : RS_NONE,
        .call_file = at[RS_AT_CALL_FILE].form ? (uint32_t)at[RS_AT_CALL_FILE].number : RS_NONE,
        .call_line = (uint32_t)at[RS_AT_CALL_LINE].number,
    };
    return (uint32_t)id;
}

void rs_dwarf_scopes_read(struct rs_dwarf_scopes *scopes, const struct rs_dwarf_unit *unit)
{
    struct rs_cursor cursor =
        rs_section_cursor(&unit->file->sections[RS_DEBUG_INFO], unit->first_entry, unit->end - unit->first_entry);
    uint32_t enclosing[DEPTH_LIMIT] = {RS_NONE};
    size_t depth = 0;
    bool good = !cursor.failed;
    scopes->unit = unit;
    while (good && rs_cursor_left(&cursor)) {
        struct rs_dwarf_entry entry;
        uint64_t offset = unit->first_entry + rs_cursor_offset(&cursor);
        uint32_t scope = enclosing[depth];
        good = rs_dwarf_take_entry(unit, &cursor, &entry) && depth + 1 < DEPTH_LIMIT;
        if (good && (entry.tag == DW_TAG_subprogram || entry.tag == DW_TAG_inlined_subroutine))
            scope = add_scope(scopes, &entry, offset, scope, &good);
        if (good && entry.has_children)
            enclosing[++depth] = scope;
        else if (!entry.tag && depth)
            depth--;
    }
    unit->file->damaged |= !good;
}

void rs_dwarf_scopes_free(struct rs_dwarf_scopes *scopes)
{
    rs_vector_free(&scopes->all);
    rs_ranges_free(&scopes->coverage.ranges);
}

/* An inlined call refers to the function's abstract form, and that to its declaration; any of them has the names. */
static const char *find_name(const struct rs_dwarf_unit *unit, uint64_t offset)
{
    const char *plain = NULL;
    struct rs_dwarf_entry entry;
    for (int i = 0; i < REFERENCE_LIMIT && unit && rs_dwarf_entry_at(unit, offset, &entry); i++) {
        const char *mangled = rs_dwarf_string(unit, entry.at[RS_AT_LINKAGE_NAME]);
        if (mangled && *mangled)
            return mangled;
        if (!plain)
            plain = rs_dwarf_string(unit, entry.at[RS_AT_NAME]);
        unit =
            rs_dwarf_follow(unit, entry.at[entry.at[RS_AT_ORIGIN].form ? RS_AT_ORIGIN : RS_AT_SPECIFICATION], &offset);
    }
    return plain && *plain ? plain : NULL;
}

const char *rs_dwarf_scope_name(const struct rs_dwarf_scopes *scopes, struct rs_dwarf_scope *scope)
{
    if (!scope->name_sought)
        scope->name = find_name(scopes->unit, scope->entry);
    scope->name_sought = true;
    return scope->name;
}
