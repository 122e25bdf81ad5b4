/* SPDX-License-Identifier: MIT */
/*
 * Follows CPython's pointers from the runtime to a thread, its frames and their code. It is compiled twice: into the
 * BPF program, and into the reader that works without one. So it has no loops, and the caller bounds each of its own.
 */
#ifndef RS_RUNTIME_CPYTHON_WALK_H
#define RS_RUNTIME_CPYTHON_WALK_H

#include "base/util.h"
#include "runtime/cpython/layout.h"
#include "runtime/cpython/messages.h"

#define RS_WALK_INLINE static inline __attribute__((always_inline))
/* Bounds on a walk: shims count as steps, and so do interpreters. */
#define RS_CPYTHON_MOST_STEPS (2 * RS_CPYTHON_MOST_FRAMES + 2)
#define RS_CPYTHON_MOST_THREADS 4096

struct rs_cpython_memory {
    bool (*read)(struct rs_cpython_memory *memory, uint64_t address, void *data, size_t size);
};

struct rs_cpython_walk {
    struct rs_cpython_interpreter python;
    struct rs_cpython_memory *memory; /* not in BPF */
    uint64_t interpreter, next_thread;
    uint64_t frame;
    uint64_t cframe, outer_cframe, outer_frame; /* 3.11 and 3.12 */
    bool in_first_call;                         /* of the interpreter's loop, from the inside */
    bool may_end;
    uint64_t tail[8];
    uint8_t block[256 + 8]; /* the start of the struct that was last read */
};

RS_WALK_INLINE bool walk_read(struct rs_cpython_walk *walk, uint64_t address, void *data, uint64_t size)
{
#ifdef __bpf__
    (void)walk;
    return bpf_probe_read_user(data, size, (const void *)address) == 0;
#else
    return walk->memory->read(walk->memory, address, data, (size_t)size);
#endif
}

/* The smaller of the two, in a form that the verifier can follow. */
RS_WALK_INLINE uint64_t walk_at_most(uint64_t value, uint64_t most)
{
    __asm__("" : "+r"(value));
    if (value > most)
        value = most;
    __asm__("" : "+r"(value));
    return value;
}

/* Reads a struct as far as its member at `last`. */
RS_WALK_INLINE bool walk_read_block(struct rs_cpython_walk *walk, uint64_t address, uint64_t last)
{
    return address && address % 8 == 0 && walk_read(walk, address, walk->block, walk_at_most(last, 255) + 8);
}

RS_WALK_INLINE uint64_t walk_word(const struct rs_cpython_walk *walk, uint8_t offset)
{
    uint64_t value;
    __builtin_memcpy(&value, __builtin_assume_aligned(walk->block + (offset & ~7), 8), sizeof value);
    return value;
}

RS_WALK_INLINE int32_t walk_int(const struct rs_cpython_walk *walk, uint8_t offset)
{
    int32_t value;
    __builtin_memcpy(&value, __builtin_assume_aligned(walk->block + (offset & ~3), 4), sizeof value);
    return value;
}

/* 0 when it cannot be read. */
RS_WALK_INLINE uint64_t walk_pointer(struct rs_cpython_walk *walk, uint64_t address)
{
    uint64_t value;
    return walk_read(walk, address, &value, sizeof value) ? value : 0;
}

/* Threads ---------------------------------------------------------------------------------------------------------- */

struct rs_cpython_thread_state {
    uint64_t address; /* 0 for a step that found none */
    uint64_t previous, next, interpreter, pthread, tid, frame;
};

RS_WALK_INLINE bool rs_cpython_read_thread(struct rs_cpython_walk *walk, uint64_t address,
                                           struct rs_cpython_thread_state *thread)
{
    const struct rs_cpython_layout *layout = &walk->python.layout;
    if (!walk_read_block(walk, address, RS_MAX(layout->thread_pthread, layout->thread_tid)))
        return false;
    thread->address = address;
    thread->previous = walk_word(walk, layout->thread_previous);
    thread->next = walk_word(walk, layout->thread_next);
    thread->interpreter = walk_word(walk, layout->thread_interpreter);
    thread->pthread = walk_word(walk, layout->thread_pthread);
    thread->tid = layout->thread_tid ? walk_word(walk, layout->thread_tid) : 0;
    thread->frame = walk_word(walk, layout->thread_frame);
    return true;
}

/* False once its memory has been freed, whatever that still holds. */
RS_WALK_INLINE bool rs_cpython_thread_is_listed(struct rs_cpython_walk *walk,
                                                const struct rs_cpython_thread_state *thread)
{
    const struct rs_cpython_layout *layout = &walk->python.layout;
    return walk_pointer(walk, thread->previous ? thread->previous + layout->thread_next
                                               : thread->interpreter + layout->interpreter_threads) == thread->address;
}

RS_WALK_INLINE void walk_enter_interpreter(struct rs_cpython_walk *walk, uint64_t link)
{
    walk->interpreter = walk_pointer(walk, link);
    walk->next_thread =
        walk->interpreter ? walk_pointer(walk, walk->interpreter + walk->python.layout.interpreter_threads) : 0;
}

/* Newer interpreters come first, and so do newer threads. */
RS_WALK_INLINE void rs_cpython_begin_threads(struct rs_cpython_walk *walk)
{
    walk_enter_interpreter(walk, walk->python.runtime + walk->python.layout.runtime_interpreters);
}

/* False at the end. */
RS_WALK_INLINE bool rs_cpython_next_thread(struct rs_cpython_walk *walk, struct rs_cpython_thread_state *thread)
{
    if (!walk->interpreter)
        return false;
    if (rs_cpython_read_thread(walk, walk->next_thread, thread) && thread->interpreter == walk->interpreter) {
        walk->next_thread = thread->next;
    } else {
        thread->address = 0;
        walk_enter_interpreter(walk, walk->interpreter + walk->python.layout.interpreter_next);
    }
    return true;
}

/* Frames ----------------------------------------------------------------------------------------------------------- */

enum rs_cpython_step {
    RS_CPYTHON_FRAME,
    RS_CPYTHON_SHIM, /* no frame of the program: only `anchor` is set, and is that of the frame before */
    RS_CPYTHON_ROOT,
    RS_CPYTHON_BROKEN,
};

struct rs_cpython_raw_frame {
    uint64_t address, code;
    uint64_t instruction; /* an address; before 3.11, an offset */
    uint32_t anchor, copy;
    bool has_left; /* known only before 3.11 */
};

RS_WALK_INLINE bool walk_has_cframes(const struct rs_cpython_walk *walk)
{
    return walk->python.layout.cframe_previous != 0;
}

RS_WALK_INLINE bool walk_enter_cframe(struct rs_cpython_walk *walk, uint64_t cframe)
{
    const struct rs_cpython_layout *layout = &walk->python.layout;
    if (!walk_read_block(walk, cframe, layout->cframe_previous))
        return false;
    walk->cframe = cframe;
    walk->frame = walk_word(walk, layout->cframe_frame);
    walk->outer_cframe = walk_word(walk, layout->cframe_previous);
    walk->outer_frame = walk->outer_cframe ? walk_pointer(walk, walk->outer_cframe + layout->cframe_frame) : 0;
    return true;
}

RS_WALK_INLINE bool rs_cpython_begin_frames(struct rs_cpython_walk *walk, const struct rs_cpython_thread_state *thread)
{
    walk->frame = thread->frame;
    walk->cframe = walk->outer_cframe = walk->outer_frame = 0;
    walk->in_first_call = true;
    if (walk_has_cframes(walk) && !walk_enter_cframe(walk, thread->frame))
        return false;
    walk->may_end = !walk->outer_frame;
    return true;
}

RS_WALK_INLINE enum rs_cpython_step rs_cpython_next_frame(struct rs_cpython_walk *walk,
                                                          struct rs_cpython_raw_frame *frame)
{
    const struct rs_cpython_layout *layout = &walk->python.layout;
    if (!walk->frame)
        return walk->may_end ? RS_CPYTHON_ROOT : RS_CPYTHON_BROKEN;
    if (!walk_read_block(walk, walk->frame, layout->frame_state | layout->frame_owner))
        return RS_CPYTHON_BROKEN;
    uint64_t previous = walk_word(walk, layout->frame_previous);
    frame->address = walk->frame;
    /* The low bits are a tag. */
    frame->code = walk_word(walk, layout->frame_code) & ~UINT64_C(7);
    frame->anchor = 0;
    frame->copy = layout->frame_copy ? (uint32_t)walk_int(walk, layout->frame_copy) : 0;
    frame->has_left = layout->frame_state && walk->block[layout->frame_state] != layout->executing;
    if (layout->minor < 11) {
        frame->instruction = (uint64_t)((int64_t)walk_int(walk, layout->frame_instruction) * (layout->minor - 8));
        walk->frame = previous;
        return RS_CPYTHON_FRAME;
    }
    frame->instruction = walk_word(walk, layout->frame_instruction);

    bool is_shim = layout->first_shim_owner && walk->block[layout->frame_owner] >= layout->first_shim_owner;
    bool is_entry = layout->frame_is_entry && walk->block[layout->frame_is_entry];
    /* The loop links its _PyCFrame in before it fills it, so the first may still lead to what an earlier call ran. */
    if ((is_shim || is_entry) && walk->in_first_call && walk_has_cframes(walk) && previous != walk->outer_frame)
        return RS_CPYTHON_BROKEN;
    walk->may_end = is_shim || is_entry;
    walk->in_first_call &= !walk->may_end;
    if (is_shim)
        frame->anchor = (uint32_t)frame->address | 1;
    /* A generator that passes an exception on is linked in with its flag still set, and no call of the loop. */
    if (is_entry && previous == walk->outer_frame) {
        frame->anchor = (uint32_t)walk->cframe | 1;
        if (previous && !walk_enter_cframe(walk, walk->outer_cframe))
            return RS_CPYTHON_BROKEN;
    }
    walk->frame = previous;
    return is_shim ? RS_CPYTHON_SHIM : RS_CPYTHON_FRAME;
}

/* After a failure, tries to go on past the innermost call of the loop. The frames so far are then void. */
RS_WALK_INLINE bool rs_cpython_skip_first_call(struct rs_cpython_walk *walk)
{
    bool can = walk->in_first_call && walk->outer_cframe && walk_enter_cframe(walk, walk->outer_cframe);
    walk->in_first_call = false;
    walk->may_end = true;
    return can;
}

/* Code ------------------------------------------------------------------------------------------------------------- */

struct rs_cpython_code_object {
    uint64_t address, name, file, lines, size, copies;
    int64_t first_line;
};

struct rs_cpython_text {
    uint64_t data, size, width;
};

RS_WALK_INLINE bool rs_cpython_read_code(struct rs_cpython_walk *walk, uint64_t address,
                                         struct rs_cpython_code_object *code)
{
    const struct rs_cpython_layout *layout = &walk->python.layout;
    if (!walk_read_block(walk, address, RS_MAX(layout->code_lines, layout->code_copies)) ||
        walk_word(walk, layout->object_type) != walk->python.code_type)
        return false;
    code->address = address;
    code->name = walk_word(walk, layout->code_name);
    code->file = walk_word(walk, layout->code_file);
    code->lines = walk_word(walk, layout->code_lines);
    code->size = layout->minor < 11 ? 0 : 2 * walk_word(walk, layout->object_size);
    code->copies = layout->code_copies ? walk_word(walk, layout->code_copies) : 0;
    code->first_line = walk_int(walk, layout->code_first_line);
    return true;
}

/* 3.13 and later run a class's __init__ under a frame of their own, which tracebacks leave out. */
RS_WALK_INLINE bool rs_cpython_is_trampoline(const struct rs_cpython_code_object *code)
{
    return code->name == code->file && !code->first_line;
}

/* RS_CPYTHON_NO_OFFSET if the frame's instruction is not in this code. */
RS_WALK_INLINE int32_t rs_cpython_offset(struct rs_cpython_walk *walk, const struct rs_cpython_raw_frame *frame,
                                         const struct rs_cpython_code_object *code)
{
    const struct rs_cpython_layout *layout = &walk->python.layout;
    if (layout->minor < 11)
        return frame->instruction + 2 < INT32_MAX ? (int32_t)frame->instruction : RS_CPYTHON_NO_OFFSET;
    uint64_t offset = frame->instruction - code->address - layout->code_instructions;
    if (offset + 2 > code->size + 2 && frame->copy)
        offset = frame->instruction - walk_pointer(walk, code->copies + layout->copies_entries + 8ULL * frame->copy);
    return offset + 2 <= code->size + 2 && code->size < INT32_MAX ? (int32_t)offset : RS_CPYTHON_NO_OFFSET;
}

/* False when it cannot be read. A string that is too long, or of a subclass, is empty. */
RS_WALK_INLINE bool walk_find_text(struct rs_cpython_walk *walk, uint64_t address, struct rs_cpython_text *text)
{
    const struct rs_cpython_layout *layout = &walk->python.layout;
    if (!walk_read_block(walk, address, layout->text_state))
        return false;
    uint32_t state = (uint32_t)walk_int(walk, layout->text_state) >> (layout->text_kind_shift & 31);
    uint64_t length = walk_word(walk, layout->text_length);
    bool is_compact = state & 8, is_ascii = state & 16;
    text->data = address + (is_ascii ? layout->text_ascii_data : layout->text_wide_data);
    text->width = state & 7;
    text->size = is_compact && length <= RS_CPYTHON_LONGEST_TEXT ? length * text->width : 0;
    if (text->size > RS_CPYTHON_LONGEST_TEXT)
        text->size = 0;
    return true;
}

RS_WALK_INLINE uint64_t walk_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* A hash of a string's size and its end, where names and paths differ most. 0 when it cannot be read. */
RS_WALK_INLINE uint64_t rs_cpython_hash_text(struct rs_cpython_walk *walk, uint64_t address)
{
    struct rs_cpython_text text;
    if (!walk_find_text(walk, address, &text))
        return 0;
    uint64_t size = walk_at_most(text.size, sizeof walk->tail), *tail = walk->tail;
    __builtin_memset(tail, 0, sizeof walk->tail);
    if (size && !walk_read(walk, text.data + text.size - size, tail, size))
        return 0;
    uint64_t hash = walk_mix(walk_mix(walk_mix(walk_mix(text.size, tail[0]), tail[1]), tail[2]), tail[3]);
    return walk_mix(walk_mix(walk_mix(walk_mix(hash, tail[4]), tail[5]), tail[6]), tail[7]) | 1;
}

/* From the hashes of its name and file; 0 if either is. A forked child's code has the same ids as its parent's. */
RS_WALK_INLINE uint64_t rs_cpython_code_id(const struct rs_cpython_code_object *code, uint64_t name, uint64_t file)
{
    uint64_t hash = walk_mix(walk_mix(walk_mix(code->address, name), file), code->lines);
    return name && file ? walk_mix(walk_mix(hash, code->size), (uint64_t)code->first_line) | 1 : 0;
}

/* Gives the size of the description. */
RS_WALK_INLINE uint64_t rs_cpython_describe(struct rs_cpython_walk *walk, const struct rs_cpython_code_object *code,
                                            uint64_t id, struct rs_cpython_description *description)
{
    const struct rs_cpython_layout *layout = &walk->python.layout;
    struct rs_cpython_description_head *head = &description->head;
    struct rs_cpython_text name, file;
    __builtin_memset(head, 0, sizeof *head);
    head->kind = RS_CPYTHON_DESCRIPTION;
    head->minor = layout->minor;
    head->is_partial = true;
    head->first_line = (int32_t)code->first_line;
    head->code_id = id;
    if (!walk_find_text(walk, code->name, &name) || !walk_find_text(walk, code->file, &file))
        return sizeof *head;
    uint64_t name_size = walk_at_most(name.size, RS_CPYTHON_LONGEST_TEXT);
    uint64_t file_size = walk_at_most(file.size, RS_CPYTHON_LONGEST_TEXT);
    if (!walk_read(walk, name.data, description->data, name_size) ||
        !walk_read(walk, file.data, description->data + name_size, file_size))
        return sizeof *head;
    head->name_size = (uint16_t)name_size;
    head->file_size = (uint16_t)file_size;
    head->name_width = (uint8_t)name.width;
    head->file_width = (uint8_t)file.width;

    if (walk_read_block(walk, code->lines, layout->object_size)) {
        uint64_t size = walk_at_most(walk_word(walk, layout->object_size), RS_CPYTHON_LONGEST_LINES);
        if (walk_read(walk, code->lines + layout->bytes_data, description->data + name_size + file_size, size)) {
            head->lines_size = (uint16_t)size;
            head->is_partial = false;
        }
    }
    return sizeof *head + name_size + file_size + head->lines_size;
}

#endif
