/* SPDX-License-Identifier: MIT */
/* A zip archive's directory, and the headers of an ELF file inside it. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "fuzz.h"
#include "object/elf_file.h"
#include "object/zip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = memfd_create("archive", MFD_CLOEXEC);
    if (fd < 0 || rs_file_write_all(fd, data, size) < 0)
        abort();
    for (uint64_t offset = size / 8; offset < size; offset += size / 4 + 1) {
        struct rs_zip_member member, named;
        if (!rs_zip_find_offset(fd, offset, &member))
            continue;
        if (offset - member.offset >= member.size)
            abort();
        if (rs_zip_find_name(fd, member.name, &named))
            rs_elf_release(rs_elf_adopt_part(dup(fd), NULL, named.offset, named.size, NULL));
    }
    close(fd);
    return 0;
}
