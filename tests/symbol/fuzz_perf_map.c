/* SPDX-License-Identifier: MIT */
#include <unistd.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rs_jit_growth growth[] = {{size / 3, 0, 10}, {size / 2, 20, 30}, {size, 30, 40}};
    struct rs_jit_file file = {.fd = file_of(data, size), .growth.items = growth};
    struct rs_perf_map_reader reader = {0};
    struct rs_jit_code code = {0};
    while (file.growth.count++ < RS_COUNT_OF(growth))
        rs_perf_map_read(&reader, &file, file.growth.count == RS_COUNT_OF(growth), &code);
    if (size % 2 && !rs_jit_code_compact(&code, size % 50, size * (size % 16)))
        abort();
    use_and_free_jit_code(&code);
    close(file.fd);
    return 0;
}
