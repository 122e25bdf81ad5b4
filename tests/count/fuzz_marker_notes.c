/* SPDX-License-Identifier: MIT */
/* USDT notes and their operands, read as each architecture's. */
#include "count/marker/operands.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rs_elf *elf = rs_elf_from_memory(data, size, NULL);
    struct rs_marker_notes notes = {0};
    bool is_read = elf && rs_marker_notes_read(elf, &notes);
    for (size_t i = 0; is_read && i < 2 * RS_MIN(notes.sites.count, 64); i++) {
        struct rs_marker_operand operands[RS_MOST_MARKER_ARGUMENTS];
        char name[RS_MARKER_NAME_SIZE];
        elf->machine = i % 2 ? EM_AARCH64 : EM_X86_64;
        /* Nothing from the file may end a word or a line of uprobe_events. */
        if (strpbrk(rs_marker_name(&notes.sites.items[i / 2], name), " \t\n#/"))
            abort();
        for (size_t count = rs_marker_operands(elf, &notes.sites.items[i / 2], operands); count--;)
            if (operands[count].fetch[strspn(operands[count].fetch, "%\\@+-()0123456789abcdiprsx")])
                abort();
    }
    rs_marker_notes_free(&notes);
    rs_elf_release(elf);
    return 0;
}
