/* SPDX-License-Identifier: MIT */
#include <unistd.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rs_jitdump_reader reader = {.clock = {.announced = 5, .offset = size % 3, .offset_known = size % 5},
                                       .clock_is_monotonic = size % 2};
    struct rs_jit_code code = {0};
    int fd = file_of(data, size);
    /* As it grows, and then as if it had shrunk since its size was taken. */
    rs_jitdump_read(&reader, fd, size / 2, &code, NULL);
    if (size % 4 == 0 && (!rs_jit_code_compact(&code, size * 8, size) || !rs_jitdump_reindex(&reader, &code)))
        abort();
    rs_jitdump_read(&reader, fd, size + 64, &code, NULL);
    use_and_free_jit_code(&code);
    rs_jitdump_reader_free(&reader);
    close(fd);
    return 0;
}
