/* SPDX-License-Identifier: MIT */
/* The input is the memory of a Node process. Its last 64 bytes then replace others, as if it had run on. */
#include "runtime/v8/image.h"

#define CHANGE_SIZE 64

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *bytes = size > CHANGE_SIZE + 2 ? malloc(size) : NULL;
    if (!bytes)
        return 0;
    struct image image;
    image_open(&image, memcpy(bytes, data, size), size);
    image_unwind(&image, 1000, 1010);
    const uint8_t *change = data + size - CHANGE_SIZE;
    memcpy(bytes + (size_t)(change[-1] << 8 | change[-2]) % (size - CHANGE_SIZE), change, CHANGE_SIZE);
    image_unwind(&image, 1020, 1030);
    image.size /= 2;
    image_unwind(&image, 1040, 3000);
    image_close(&image);
    free(bytes);
    return 0;
}
