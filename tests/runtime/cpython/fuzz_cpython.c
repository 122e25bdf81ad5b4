/* SPDX-License-Identifier: MIT */
/*
 * A Python process's memory, through the walk that the BPF program shares, to frames among native ones; and the same
 * bytes as the program's messages. `test_runtime_cpython FOLDER` writes the seeds.
 */
#include "image.h"
#include "runtime/cpython/interleave.h"
#include "runtime/cpython/threads.h"
#include "runtime/cpython/trailer.h"

#define NATIVE_FRAMES 6

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The image's last bytes are the native frames. Each of them, and of Python's, must come out once. */
static void interleave(const struct rs_cpython_interpreter *python, const struct rs_cpython_stack *read,
                       const struct image *image)
{
    struct rs_cpython_named_frame named[RS_CPYTHON_MOST_FRAMES];
    struct rs_native_frame frames[NATIVE_FRAMES] = {0};
    if (!read->head.count || image->size <= 4 * (size_t)NATIVE_FRAMES)
        return;
    const uint8_t *at = image->bytes + image->size - 4 * (size_t)NATIVE_FRAMES;
    for (size_t i = 0; i < NATIVE_FRAMES; i++, at += 4)
        frames[i] = (struct rs_native_frame){1 + 4U * at[0], at[1] ? IMAGE_BASE + (at[2] | at[3] << 8) : 0};
    for (size_t i = 0; i < read->head.count; i++)
        named[i] = (struct rs_cpython_named_frame){read->frames[i].code_id != 0, read->frames[i].anchor};
    struct rs_stepper native = {.frames = frames, .frame_count = NATIVE_FRAMES};
    struct rs_runtime_stack stack = {.native = &native, .end = image->size % 2};
    rs_cpython_interleave(&(struct rs_cpython_interleaving){python, NULL, &stack}, named, read->head.count);
    if (stack.frames.count != NATIVE_FRAMES + read->head.count || !stack.frames.items[0].native.address)
        abort();
    rs_vector_free(&stack.frames);
}

static void read_threads(struct rs_cpython_reader *reader, struct rs_cpython_process *process,
                         struct rs_cpython_codes *codes, const struct image *image)
{
    struct rs_cpython_walk walk = *rs_cpython_reader_walk(reader, process);
    struct rs_cpython_thread_state state;
    struct rs_cpython_place place = {0};
    rs_cpython_begin_threads(&walk);
    for (int i = 0; i < 3 && rs_cpython_next_thread(&walk, &state); i++) {
        if (!state.address)
            continue;
        rs_cpython_thread_is_listed(&walk, &state);
        struct rs_cpython_thread thread = {state.address, state.pthread};
        for (int is_asleep = 0; is_asleep < 2; is_asleep++) {
            const struct rs_cpython_stack *stack = rs_cpython_reader_read(reader, process, &thread, is_asleep);
            if (!stack || !rs_cpython_stack_size(stack, sizeof *stack))
                abort();
            for (size_t j = 0; j < RS_MIN(stack->head.count, 16); j++)
                if (rs_cpython_codes_find(codes, &stack->frames[j], &place) &&
                    strlen(rs_buffer_string(&place.name)) != place.name.size)
                    abort();
            interleave(&process->python, stack, image);
        }
        rs_vector_free(&thread.last);
    }
    rs_buffer_free(&place.name);
    rs_buffer_free(&place.file);
}

/* From 3.13 on, some offsets come from the interpreter. Here they are the image's last bytes, if those will do. */
static void take_published_offsets(struct rs_cpython_interpreter *python, const struct image *image)
{
    if (image->size < RS_CPYTHON_PUBLISHED_SIZE)
        return;
    struct rs_cpython_build build = {3, python->layout.minor, image->bytes + image->size - RS_CPYTHON_PUBLISHED_SIZE};
    struct rs_cpython_layout layout;
    if (rs_cpython_find_layout(&build, &layout))
        python->layout = layout;
}

/* No process has the number 0, so no state may pass for one of its threads. */
static void list_threads(struct rs_cpython_reader *reader, const struct rs_cpython_process *process)
{
    struct rs_cpython_thread_list list = {0};
    rs_cpython_thread_list_read(&list, rs_cpython_reader_walk(reader, process), 0);
    if (list.states.count)
        abort();
    rs_cpython_thread_list_free(&list);
}

static void read_messages(struct rs_cpython_codes *codes, const uint8_t *data, size_t size)
{
    struct rs_cpython_frame frame = {.offset = (int32_t)size};
    struct rs_cpython_place place = {0};
    if (size < sizeof(struct rs_cpython_description_head) || size > UINT16_MAX)
        return;
    memcpy(&frame.code_id, data + offsetof(struct rs_cpython_description_head, code_id), sizeof frame.code_id);
    rs_cpython_codes_add(codes, data, size);
    rs_cpython_codes_find(codes, &frame, &place);
    rs_buffer_free(&place.name);
    rs_buffer_free(&place.file);

    struct perf_event_header *sample = memcpy(malloc(size), data, size);
    sample->size = (uint16_t)size;
    const struct rs_cpython_stack_head *head = rs_cpython_trailer_find(sample);
    if (head && (const char *)(head + 1) + head->count * sizeof frame > (char *)sample + size)
        abort();
    free(sample);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct image image = {data, size};
    struct rs_cpython_codes codes = RS_CPYTHON_CODES_INIT;
    struct rs_cpython_process process = {0};
    struct rs_cpython_reader *reader =
        image_interpreter(&image, &process.python) ? rs_cpython_reader_new(&codes, image_copy, &image) : NULL;
    if (reader) {
        take_published_offsets(&process.python, &image);
        list_threads(reader, &process);
        read_threads(reader, &process, &codes, &image);
    }
    read_messages(&codes, data, size);
    rs_cpython_reader_free(reader);
    rs_cpython_process_free(&process);
    rs_cpython_codes_free(&codes);
    return 0;
}
