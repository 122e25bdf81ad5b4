/* SPDX-License-Identifier: MIT */
/* Symbol tables, dynamic segments, procedure linkage tables, compressed sections and DWARF. */
#include <fcntl.h>
#include <unistd.h>

#include "fuzz.h"
#include "symbol/binary.h"

static void describe_and_release(struct rs_elf *elf)
{
    if (!elf)
        return;
    /* Paths in the input are looked up under a root that is no folder, and lead nowhere. */
    struct rs_search search = {rs_objects_new(NULL, NULL), open("/dev/null", O_PATH | O_CLOEXEC), "/program"};
    struct rs_binaries binaries = {PTHREAD_MUTEX_INITIALIZER};
    struct rs_binary *binary = rs_binary_acquire(&binaries, elf, NULL);
    for (size_t i = 0; binary && search.objects && i < RS_MIN(elf->sections.count, 40); i++) {
        const struct rs_elf_section *section = &elf->sections.items[i];
        for (uint64_t at = 0; section->flags & SHF_EXECINSTR && at < RS_MIN(section->size, 256); at += 7) {
            struct rs_answer answer;
            rs_answer_clear(&answer);
            rs_binary_describe(binary, &search, section->address + at, true, &answer);
            use_answer(&answer);
        }
    }
    rs_binary_release(&binaries, binary);
    rs_map_free(&binaries.by_contents);
    rs_objects_free(search.objects);
    rs_elf_release(elf);
    close(search.root);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rs_elf *elf = rs_elf_from_memory(data, size, NULL);
    uint64_t code = 0;
    for (size_t i = 0; elf && i < elf->segments.count; i++)
        code = elf->segments.items[i].flags & PF_X ? elf->segments.items[i].offset : code;
    describe_and_release(elf);
    /* The same bytes, as if a process had loaded them. */
    char *image = malloc(size + 1);
    if (image)
        describe_and_release(
            rs_elf_adopt_loaded(memcpy(image, data, size), size, UINT64_C(0x7f0000000000) + code, code));
    return 0;
}
