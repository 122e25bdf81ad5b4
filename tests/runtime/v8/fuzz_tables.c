/* SPDX-License-Identifier: MIT */
/* The input is the constants that a Node exports, in the order that they are asked for, and then its memory. */
#include "base/cursor.h"
#include "runtime/v8/builtins.h"
#include "runtime/v8/image.h"

#define CONSTANTS_SIZE 256
#define ACCESSOR_SIZE 24

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A negative number stands for a symbol that is absent. For a table, the number is its size. */
static size_t read_constant(void *constants, const char *name RS_UNUSED, void *bytes, size_t size)
{
    int32_t value = (int16_t)rs_cursor_u16(constants);
    if (value < 0)
        return 0;
    if (size == sizeof value) {
        memcpy(bytes, &value, size);
        return size;
    }
    memset(bytes, rs_cursor_u8(constants), RS_MIN(size, (size_t)value));
    return (size_t)value;
}

/* The functions that lead to V8's tables follow the image's sample. */
static void read_builtins(struct image *image)
{
    const uint64_t first = IMAGE_BASE + sizeof(struct image_sample);
    const struct rs_v8_builtin_accessors accessors = {first, first + ACCESSOR_SIZE, first + 2 * ACCESSOR_SIZE,
                                                      first + 3 * ACCESSOR_SIZE};
    struct rs_v8_builtins builtins = {0};
    rs_v8_builtins_read_tables(&builtins, &image->process, &accessors);
    rs_v8_builtins_finish(&builtins);
    for (size_t i = 0; i < builtins.list.count; i++) {
        const struct rs_v8_builtin *found = rs_v8_builtin_at(&builtins, builtins.list.items[i].start);
        if (found && found->start != builtins.list.items[i].start)
            abort();
    }
    rs_v8_builtins_free(&builtins);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < CONSTANTS_SIZE)
        return 0;
    struct rs_cursor constants = rs_cursor_over(data, CONSTANTS_SIZE, false);
    struct rs_v8_layout layout;
    if (!rs_v8_read_layout(&layout, read_constant, &constants))
        return 0;
    struct image image;
    image_open_with(&image, data + CONSTANTS_SIZE, size - CONSTANTS_SIZE, &layout);
    read_builtins(&image);
    image_unwind(&image, 1000, 1010);
    image_close(&image);
    return 0;
}
