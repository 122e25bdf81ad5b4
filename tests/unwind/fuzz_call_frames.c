/* SPDX-License-Identifier: MIT */
/* The input is two 16-bit sizes, and then .eh_frame_hdr, .eh_frame and .debug_frame. It is also the stack. */
#include "base/cursor.h"
#include "unwind/row.h"

#define HEADER_ADDRESS 0x100
#define FRAMES_ADDRESS 0x200
#define CODE_ADDRESS 0x1000

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct rs_frame_section give(void *section)
{
    return *(struct rs_frame_section *)section;
}

static struct rs_frame_section take(struct rs_cursor *input, size_t size, uint64_t address)
{
    size = RS_MIN(size, rs_cursor_left(input));
    return (struct rs_frame_section){rs_cursor_bytes(input, size), size, address};
}

static void step(const struct rs_arch *arch, const struct rs_fde *fde, uint64_t address,
                 const struct rs_stack_copy *stack)
{
    struct rs_row row;
    struct rs_registers registers = {.pc = address, .exact = address & 1};
    for (unsigned number = 0; number < RS_REGISTER_COUNT - 1; number++)
        rs_register_set(&registers, number, stack->start + 8 * number);
    if (rs_row_at(fde, address, &row))
        rs_row_step(arch, fde, &row, stack, &registers);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rs_cursor input = rs_cursor_over(data, size, false);
    uint16_t header_size = rs_cursor_u16(&input), frames_size = rs_cursor_u16(&input);
    struct rs_frame_section debug_frame;
    struct rs_frame_sections sections = {
        .load_debug_frame = give, .context = &debug_frame, .is_32_bit = header_size >> 15, .swap = frames_size >> 15};
    sections.eh_frame_hdr = take(&input, header_size & 0x7fff, HEADER_ADDRESS);
    sections.eh_frame = take(&input, frames_size & 0x7fff, FRAMES_ADDRESS);
    debug_frame = take(&input, size, 0);

    struct rs_frame_table *table = rs_frame_table_new(&sections);
    struct rs_stack_copy stack = {data, 0x7000, size};
    struct rs_fde fde;
    for (uint64_t address = CODE_ADDRESS; address < CODE_ADDRESS + 64; address += 7) {
        if (!rs_frame_table_find(table, address, &fde))
            continue;
        if (address < fde.start || address >= fde.end)
            __builtin_trap();
        step(&rs_arch_x86_64, &fde, address, &stack);
        step(&rs_arch_arm64, &fde, address, &stack);
    }
    rs_frame_table_free(table);
    return 0;
}
