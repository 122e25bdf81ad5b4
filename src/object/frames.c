/* SPDX-License-Identifier: MIT */
/* Gathers an object's unwind tables. */
#include "object/files.h"
#include "object/frame_table.h"
#include "object/go/table.h"

static struct rs_frame_section load_debug_frame(void *context)
{
    struct rs_object_state *state = context;
    struct rs_section *section = &state->debug_frame;
    if (!rs_section_open(section, state->elf, ".debug_frame") &&
        !rs_section_open(section, rs_object_debug_elf(&state->public), ".debug_frame"))
        return (struct rs_frame_section){0};
    struct rs_cursor bytes = rs_section_cursor(section, 0, section->size);
    return (struct rs_frame_section){bytes.failed ? NULL : bytes.at, rs_cursor_left(&bytes), 0};
}

static struct rs_frame_section load(const struct rs_elf *elf, uint64_t offset, uint64_t size, uint64_t address,
                                    void **owner)
{
    *owner = rs_elf_load(elf, offset, size);
    return (struct rs_frame_section){*owner, *owner ? (size_t)size : 0, address};
}

static void load_eh_frame(struct rs_object_state *state, struct rs_frame_sections *sections)
{
    const struct rs_elf *elf = state->elf;
    for (size_t i = 0; i < elf->segments.count && !state->eh_frame_hdr; i++) {
        const struct rs_elf_segment *segment = &elf->segments.items[i];
        if (segment->type == PT_GNU_EH_FRAME)
            sections->eh_frame_hdr = load(elf, segment->offset, segment->size, segment->address, &state->eh_frame_hdr);
    }
    const struct rs_elf_section *section = rs_elf_section_named(elf, ".eh_frame");
    uint64_t address;
    if (section) {
        sections->eh_frame = load(elf, section->offset, section->size, section->address, &state->eh_frame);
    } else if (state->eh_frame_hdr && rs_frame_header_target(sections, &address)) {
        /* With no section headers, its end is unknown: take the rest of its segment. */
        for (size_t i = 0; i < elf->segments.count && !state->eh_frame; i++) {
            const struct rs_elf_segment *segment = &elf->segments.items[i];
            uint64_t skipped = address - segment->address;
            if (segment->type == PT_LOAD && skipped < segment->size)
                sections->eh_frame =
                    load(elf, segment->offset + skipped, segment->size - skipped, address, &state->eh_frame);
        }
    }
}

static void read_frames(struct rs_object_state *state)
{
    const struct rs_elf *elf = state->elf;
    struct rs_frame_sections sections = {
        .load_debug_frame = load_debug_frame, .context = state, .is_32_bit = elf->address_size == 4, .swap = elf->swap};
    load_eh_frame(state, &sections);
    sections.go = rs_go_table_new(elf);
    state->frames = (struct rs_object_frames){
        .machine = elf->machine,
        .address_size = elf->address_size,
        .is_go = rs_elf_is_go(elf),
        .entry = elf->entry,
        .table = rs_frame_table_new(&sections),
    };
}

const struct rs_object_frames *rs_object_frames(struct rs_object *object)
{
    struct rs_object_state *state = rs_object_state(object);
    if ((object->kind != RS_OBJECT_FILE && object->kind != RS_OBJECT_VDSO) || !rs_object_elf(object))
        return NULL;
    if (!atomic_load_explicit(&state->frames_read, memory_order_acquire)) {
        pthread_mutex_lock(&state->lock);
        if (!state->frames_read)
            read_frames(state);
        atomic_store_explicit(&state->frames_read, true, memory_order_release);
        pthread_mutex_unlock(&state->lock);
    }
    return &state->frames;
}
