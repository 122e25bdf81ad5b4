/* SPDX-License-Identifier: MIT */
/* Symbol tables, procedure linkage tables, compressed sections and DWARF. */
#include <fcntl.h>
#include <unistd.h>

#include "fuzz.h"
#include "symbol/binary.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rs_elf *elf = rs_elf_from_memory(data, size, NULL);
    if (!elf)
        return 0;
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
    return 0;
}
