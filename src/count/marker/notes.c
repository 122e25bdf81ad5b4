/* SPDX-License-Identifier: MIT */
#include "count/marker/notes.h"

#include <stdio.h>

#define NOTE_OWNER "stapsdt"
#define NOTE_TYPE 3
#define LARGEST_SECTION (16 * RS_MIB)
#define LONGEST_WORD 120

/* Names go into event lists and into tracefs, so they may hold no separator of either. */
static bool is_word(const char *text)
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    return length && length <= LONGEST_WORD && !text[length];
}

static bool find_offset(const struct rs_elf *elf, uint64_t address, uint32_t access, uint64_t *offset)
{
    for (size_t i = 0; i < elf->segments.count; i++) {
        const struct rs_elf_segment *segment = &elf->segments.items[i];
        if (segment->type == PT_LOAD && segment->flags & access && address - segment->address < segment->size) {
            *offset = segment->offset + (address - segment->address);
            return true;
        }
    }
    return false;
}

static bool read_site(const struct rs_elf *elf, const struct rs_elf_section *base, struct rs_cursor *note,
                      struct rs_marker_site *site)
{
    uint64_t address = rs_elf_word(elf, note), noted_base = rs_elf_word(elf, note), semaphore = rs_elf_word(elf, note);
    /* A tool that moves a linked file leaves its notes as they were. The base section shows by how much. */
    uint64_t shift = base && noted_base ? base->address - noted_base : 0;
    *site = (struct rs_marker_site){.address = address + shift};
    site->provider = rs_cursor_string(note);
    site->name = rs_cursor_string(note);
    site->operands = rs_cursor_left(note) ? rs_cursor_string(note) : "";
    /* The linker gives the address 0 to a site in code that it has dropped. */
    return !note->failed && address && is_word(site->provider) && is_word(site->name) &&
           find_offset(elf, site->address, PF_X, &site->offset) &&
           (!semaphore || find_offset(elf, semaphore + shift, PF_W, &site->semaphore_offset));
}

static struct rs_cursor take_padded(struct rs_cursor *cursor, uint32_t size)
{
    struct rs_cursor piece = rs_cursor_slice(cursor, size);
    rs_cursor_bytes(cursor, RS_MIN(-(size_t)size % 4, rs_cursor_left(cursor)));
    return piece;
}

bool rs_marker_notes_read(const struct rs_elf *elf, struct rs_marker_notes *notes)
{
    const struct rs_elf_section *section = rs_elf_section_named(elf, ".note.stapsdt");
    const struct rs_elf_section *base = rs_elf_section_named(elf, ".stapsdt.base");
    *notes = (struct rs_marker_notes){0};
    if (!section || section->size > LARGEST_SECTION ||
        !(notes->bytes = rs_elf_load(elf, section->offset, section->size)))
        return true;
    struct rs_cursor cursor = rs_cursor_over(notes->bytes, section->size, elf->swap);
    while (rs_cursor_left(&cursor)) {
        uint32_t owner_size = rs_cursor_u32(&cursor), size = rs_cursor_u32(&cursor), type = rs_cursor_u32(&cursor);
        struct rs_cursor owner = take_padded(&cursor, owner_size), note = take_padded(&cursor, size);
        struct rs_marker_site site;
        if (type == NOTE_TYPE && !strcmp(rs_cursor_string(&owner), NOTE_OWNER) && read_site(elf, base, &note, &site) &&
            !rs_vector_push(&notes->sites, site))
            return false;
    }
    return true;
}

void rs_marker_notes_free(struct rs_marker_notes *notes)
{
    rs_vector_free(&notes->sites);
    free(notes->bytes);
    notes->bytes = NULL;
}

const char *rs_marker_name(const struct rs_marker_site *site, char name[RS_MARKER_NAME_SIZE])
{
    snprintf(name, RS_MARKER_NAME_SIZE, "sdt_%s:%s", site->provider, site->name);
    return name;
}
