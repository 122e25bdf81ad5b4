/* SPDX-License-Identifier: MIT */
#include "runtime/v8/image.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/cursor.h"

#define MAX_FRAMES 16
#define STACK_SIZE 512

static size_t read_image(struct rs_runtime_process *process, uint64_t address, void *data, size_t size)
{
    const struct image *image = RS_CONTAINER_OF(process, struct image, process);
    struct rs_cursor cursor = rs_cursor_over(image->bytes, image->size, false);
    rs_cursor_seek(&cursor, address - IMAGE_BASE);
    size = RS_MIN(size, rs_cursor_left(&cursor));
    memcpy(data, cursor.at, size);
    return size;
}

static uint32_t intern(struct rs_runtime_process *process, const char *function, const char *file, uint32_t line)
{
    struct image *image = RS_CONTAINER_OF(process, struct image, process);
    if (image->name_count + 1 == RS_COUNT_OF(image->names))
        return RS_UNREADABLE_FRAME;
    snprintf(image->names[++image->name_count], sizeof *image->names, "%s@%s:%" PRIu32, function, file ? file : "",
             line);
    return image->name_count;
}

static struct image_sample sample_of(const uint8_t *bytes, size_t size)
{
    struct image_sample sample = {0};
    memcpy(&sample, bytes, RS_MIN(size, sizeof sample));
    return sample;
}

void image_open_with(struct image *image, const uint8_t *bytes, size_t size, const struct rs_v8_layout *layout)
{
    *image = (struct image){{.read = read_image, .intern = intern}, bytes, size, .names = {"?"}};
    if (!(image->state = rs_v8_open_with(&image->process, layout)))
        abort();
}

void image_open(struct image *image, const uint8_t *bytes, size_t size)
{
    static const enum rs_v8_type types[] = {
        RS_V8_MAP,      RS_V8_CLOSURE,         RS_V8_SHARED,     RS_V8_SCOPE_INFO,         RS_V8_SCRIPT,
        RS_V8_BYTECODE, RS_V8_FEEDBACK_VECTOR, RS_V8_CODE,       RS_V8_INSTRUCTION_STREAM, RS_V8_BYTE_ARRAY,
        RS_V8_ARRAY,    RS_V8_SHARED_WRAPPER,  RS_V8_DEBUG_INFO, RS_V8_INTERPRETER_DATA};
    uint64_t variant = sample_of(bytes, size).variant;
    struct rs_v8_layout layout = {
        .major = variant & 1 ? 13 : 12,
        .types = {{0, 127, RS_V8_STRING}},
        .type_count = 1,
        .closure_shared = 32,
        .shared_name = 16,
        .shared_script = 32,
        .scope_first_variable = variant & 2 ? 5 : 3,
        .bytecode_start = 64,
        .bytecode_positions = 24,
        .bytecode_constants = 40,
        .has_instruction_streams = !(variant & 4),
        .stream_has_relocations = !(variant & 8),
        .instructions_start = 32,
        .code_stream = 32,
        .code_flags = 48,
        .code_size = 52,
        .code_data = 8,
        .code_positions = 16,
        .kind_baseline = KIND_BASELINE,
        .kind_regexp = 3,
        .deopt_literals = 2,
        .deopt_shared = 6,
        .deopt_inlinings = 7,
        .has_breakable_positions = variant & 16,
        .frame_wasm = 4,
    };
    for (int32_t i = 0; i < (int32_t)RS_COUNT_OF(types); i++)
        layout.types[layout.type_count++] = (__typeof__(*layout.types)){TYPE_MAP + i, TYPE_MAP + i, types[i]};
    memset(layout.bytecode_sizes, 2, sizeof layout.bytecode_sizes);
    image_open_with(image, bytes, size, &layout);
}

void image_close(struct image *image)
{
    rs_runtime_v8.close(image->state);
}

static size_t walk(struct image *image, const struct rs_space *space, const struct rs_stepper *native,
                   struct rs_native_frame *frames)
{
    size_t count = 1;
    for (; count < MAX_FRAMES; count++) {
        struct rs_stepper_step step = {.frame = frames[count - 1],
                                       .mapping = rs_space_find(space, frames[count - 1].address),
                                       .registers = &native->registers,
                                       .stack = &native->stack,
                                       .space = space};
        if (rs_runtime_v8.step(image->state, &step) != RS_STEPPER_STEPPED || !rs_space_find(space, step.caller.address))
            break;
        frames[count] = step.caller;
    }
    return count;
}

const char *image_unwind(struct image *image, uint64_t sample_time, uint64_t now)
{
    struct image_sample at = sample_of(image->bytes, image->size);
    struct rs_object code = {.kind = RS_OBJECT_JIT};
    const struct rs_space *space = NULL;
    if (!rs_space_map(&space, &(struct rs_mapping){IMAGE_BASE, 2 * IMAGE_BASE, IMAGE_BASE, &code, true}, 1))
        abort();
    uint8_t copy[STACK_SIZE];
    struct rs_native_frame frames[MAX_FRAMES] = {{at.pc, at.sp, at.fp, .exact = true}};
    struct rs_stepper native = {.frames = frames,
                                .registers.known = UINT32_MAX,
                                .stack = {copy, at.sp, read_image(&image->process, at.sp, copy, sizeof copy)}};
    struct rs_sample sample = {.time = sample_time * RS_MILLISECOND};
    struct rs_runtime_stack stack = {.sample = &sample, .space = space, .native = &native};
    image->process.now = now * RS_MILLISECOND;
    rs_runtime_v8.begin(image->state, &sample);
    native.frame_count = walk(image, space, &native, frames);
    rs_runtime_v8.finish(image->state, &stack);

    *image->stack = '\0';
    for (size_t i = 0; i < stack.frames.count; i++) {
        size_t used = strlen(image->stack);
        if (!stack.frames.items[i].native.address)
            snprintf(image->stack + used, sizeof image->stack - used, "%s ",
                     image->names[stack.frames.items[i].number]);
    }
    rs_vector_free(&stack.frames);
    rs_space_release(space);
    return image->stack;
}
