/* SPDX-License-Identifier: MIT */
#include "runtime/cpython/reader.h"

#include "base/clock.h"

/* Copies to take for one that holds together, and then for a second sight of its new calls. */
#define MOST_ATTEMPTS 8
#define MOST_SECOND_LOOKS 6
/*
 * How long to go without reading a code object again: its pointers, if its frame has stayed; and its strings. Code that
 * is freed is mostly young, so it is also no more than a part of its age.
 */
#define PARTS_OF_AGE 16
#define POINTERS_LAST (50 * RS_MILLISECOND)
#define STRINGS_LAST (500 * RS_MILLISECOND)
#define MOST_CODES 32768
#define MOST_CALLS 262144

struct known_code {
    struct rs_cpython_code_object object;
    uint64_t id, first_read, pointers_read, strings_read;
};

/* Outermost first. */
struct copy {
    size_t count;
    bool is_cut;
    struct rs_cpython_raw_frame *frames, room[RS_CPYTHON_MOST_FRAMES];
};

struct rs_cpython_reader {
    struct rs_cpython_codes *codes;
    struct rs_cpython_walk walk;
    struct copy first, second;
    struct rs_cpython_frame frames[RS_CPYTHON_MOST_FRAMES]; /* those of `first` */
    bool is_trampoline[RS_CPYTHON_MOST_FRAMES];
    struct rs_cpython_stack stack;
    struct rs_cpython_pages pages;
};

static void forget_codes(struct rs_cpython_process *process)
{
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&process->codes, entry));)
        free(entry->pointer);
    rs_map_free(&process->codes);
}

void rs_cpython_process_free(struct rs_cpython_process *process)
{
    forget_codes(process);
    rs_map_free(&process->calls);
}

struct rs_cpython_reader *rs_cpython_reader_new(struct rs_cpython_codes *codes, rs_cpython_copy_fn *copy, void *context)
{
    struct rs_cpython_reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return NULL;
    reader->codes = codes;
    reader->pages.copy = copy;
    reader->pages.context = context;
    rs_cpython_pages_init(&reader->pages);
    return reader;
}

void rs_cpython_reader_free(struct rs_cpython_reader *reader)
{
    free(reader);
}

struct rs_cpython_walk *rs_cpython_reader_walk(struct rs_cpython_reader *reader,
                                               const struct rs_cpython_process *process)
{
    reader->walk.python = process->python;
    reader->walk.memory = &reader->pages.direct;
    return &reader->walk;
}

static bool follow_frames(struct rs_cpython_walk *walk, struct copy *copy)
{
    copy->frames = copy->room + RS_CPYTHON_MOST_FRAMES;
    copy->count = 0;
    /* A torn copy can lead round in a circle, which meets a frame that was noted at a power of two. */
    uint64_t noted = 0;
    for (size_t i = 0; i < RS_CPYTHON_MOST_STEPS && (!noted || walk->frame != noted); i++) {
        struct rs_cpython_raw_frame frame;
        noted = i & (i - 1) ? noted : walk->frame;
        enum rs_cpython_step step = rs_cpython_next_frame(walk, &frame);
        copy->is_cut = step == RS_CPYTHON_FRAME && copy->count == RS_CPYTHON_MOST_FRAMES;
        if (step == RS_CPYTHON_ROOT || step == RS_CPYTHON_BROKEN || copy->is_cut)
            return step != RS_CPYTHON_BROKEN;
        if (step == RS_CPYTHON_FRAME) {
            *--copy->frames = frame;
            copy->count++;
        } else if (copy->count && !copy->frames->anchor) {
            copy->frames->anchor = frame.anchor;
        }
    }
    return false;
}

enum outcome {
    WHOLE,
    TORN,
    GONE
};

static enum outcome take_copy(struct rs_cpython_reader *reader, struct rs_cpython_thread *thread, struct copy *copy)
{
    struct rs_cpython_walk *walk = &reader->walk;
    struct rs_cpython_thread_state state;
    rs_cpython_pages_begin(&reader->pages, &thread->footprint);
    walk->memory = &reader->pages.snapshot;
    enum outcome outcome = GONE;
    if (rs_cpython_read_thread(walk, thread->state, &state) && state.pthread == thread->pthread)
        outcome = rs_cpython_begin_frames(walk, &state) && follow_frames(walk, copy) ? WHOLE : TORN;
    walk->memory = &reader->pages.direct;
    rs_cpython_pages_end(&reader->pages);
    return outcome;
}

static const struct known_code *find_code(struct rs_cpython_reader *reader, struct rs_cpython_process *process,
                                          uint64_t address, bool has_stayed, uint64_t now)
{
    struct known_code *known = rs_map_pointer(&process->codes, address);
    struct rs_cpython_code_object object;
    uint64_t trust = known ? (now - known->first_read) / PARTS_OF_AGE : 0;
    if (known && has_stayed && now - known->pointers_read <= RS_MIN(POINTERS_LAST, trust))
        return known;
    if (!rs_cpython_read_code(&reader->walk, address, &object))
        return NULL;
    if (known && !memcmp(&object, &known->object, sizeof object) &&
        now - known->strings_read <= (has_stayed ? trust : RS_MIN(STRINGS_LAST, trust))) {
        known->pointers_read = now;
        return known;
    }
    uint64_t id = rs_cpython_codes_learn(reader->codes, &reader->walk, &object);
    if (!known && id) {
        if (process->codes.count >= MOST_CODES)
            forget_codes(process);
        struct rs_map_entry *entry =
            (known = calloc(1, sizeof *known)) ? rs_map_insert(&process->codes, address) : NULL;
        if (!entry) {
            free(known);
            return NULL;
        }
        entry->pointer = known;
    }
    if (id)
        *known = (struct known_code){object, id, known->id == id ? known->first_read : now, now, now};
    return id ? known : NULL;
}

/* How many of their outermost frames two copies share, each called from the same place. */
static size_t shared_count(const struct rs_cpython_raw_frame *a, const struct rs_cpython_raw_frame *b, size_t most)
{
    size_t count = 0;
    while (count < most && a[count].address == b[count].address && a[count].code == b[count].code &&
           (!count || a[count - 1].instruction == b[count - 1].instruction))
        count++;
    return count;
}

static bool identify_frames(struct rs_cpython_reader *reader, struct rs_cpython_process *process,
                            struct rs_cpython_thread *thread)
{
    const struct copy *copy = &reader->first;
    size_t stayed = shared_count(copy->frames, thread->last.items, RS_MIN(copy->count, thread->last.count));
    uint64_t now = rs_now();
    for (size_t i = 0; i < copy->count; i++) {
        const struct rs_cpython_raw_frame *raw = &copy->frames[i];
        bool recurses = i && raw->code == raw[-1].code;
        const struct known_code *code = find_code(reader, process, raw->code, i < stayed || recurses, now);
        int32_t offset = code ? rs_cpython_offset(&reader->walk, raw, &code->object) : RS_CPYTHON_NO_OFFSET;
        if (offset == RS_CPYTHON_NO_OFFSET)
            return false;
        reader->frames[i] = (struct rs_cpython_frame){code->id, raw->code, offset, raw->anchor};
        reader->is_trampoline[i] = rs_cpython_is_trampoline(&code->object);
    }
    thread->last.count = 0;
    if (copy->count && rs_vector_reserve(&thread->last, copy->count))
        memcpy(thread->last.items, copy->frames, (thread->last.count = copy->count) * sizeof *copy->frames);
    return true;
}

static bool has_left(struct rs_cpython_reader *reader, const struct rs_cpython_raw_frame *frame)
{
    const struct rs_cpython_layout *layout = &reader->walk.python.layout;
    uint8_t units[4];
    if (layout->minor < 11)
        return frame->has_left;
    if (frame->instruction == frame->code + layout->code_instructions - 2)
        return false;
    return !walk_read(&reader->walk, frame->instruction - 2, units, sizeof units) ||
           (units[2] && memchr(layout->exits, units[2], sizeof layout->exits)) ||
           (units[0] == layout->exits[1] && units[2] && units[2] == layout->after_generator);
}

/* The key of a call from anywhere in a function, whose value is one such place. The root is called from nowhere. */
static uint64_t pair_key(const struct rs_cpython_frame *frames, size_t callee)
{
    return rs_hash_pair(callee ? frames[callee - 1].code_id : 0, frames[callee].code_id);
}

static uint64_t call_key(const struct rs_cpython_frame *frames, size_t callee)
{
    return rs_hash_pair(pair_key(frames, callee), callee ? (uint32_t)frames[callee - 1].offset : 0);
}

static void believe(struct rs_cpython_process *process, const struct rs_cpython_frame *frames, size_t callee)
{
    if (process->calls.count >= MOST_CALLS)
        rs_map_free(&process->calls);
    struct rs_map_entry *pair = rs_map_insert(&process->calls, call_key(frames, callee));
    if (pair && (pair = rs_map_insert(&process->calls, pair_key(frames, callee))))
        pair->value = callee ? (uint32_t)frames[callee - 1].offset : 0;
}

/* Whether the second copy has the same call, wherever in the stack. */
static bool shows_call(struct rs_cpython_reader *reader, size_t callee)
{
    const struct rs_cpython_raw_frame *wanted = &reader->first.frames[callee], *frames = reader->second.frames;
    for (size_t i = callee != 0; i < (callee ? reader->second.count : RS_MIN(reader->second.count, 1)); i++)
        if (frames[i].code == wanted->code &&
            (!callee || (frames[i - 1].code == wanted[-1].code && frames[i - 1].instruction == wanted[-1].instruction)))
            return !has_left(reader, &frames[i]);
    return false;
}

/* How many of the first copy's frames are believed. *is_doubted tells whether a running one is among the rest. */
static size_t check_calls(struct rs_cpython_reader *reader, struct rs_cpython_process *process,
                          struct rs_cpython_thread *thread, bool *is_doubted)
{
    struct rs_cpython_frame *frames = reader->frames;
    unsigned looks = 0;
    bool has_second = false;
    for (size_t i = 0; i < reader->first.count; i++) {
        if (rs_map_find(&process->calls, call_key(frames, i)))
            continue;
        if (has_left(reader, &reader->first.frames[i])) {
            /* It ran when the pointer to it was copied. Its caller has gone on since, or another has taken its place.
             */
            const struct rs_map_entry *pair = i ? rs_map_find(&process->calls, pair_key(frames, i)) : NULL;
            if (!pair) {
                *is_doubted = i == 0;
                return i;
            }
            frames[i - 1].offset = (int32_t)pair->value;
            continue;
        }
        while (!has_second || !shows_call(reader, i)) {
            if (looks++ == MOST_SECOND_LOOKS) {
                *is_doubted = true;
                return i;
            }
            has_second = take_copy(reader, thread, &reader->second) == WHOLE;
        }
        believe(process, frames, i);
    }
    return reader->first.count;
}

const struct rs_cpython_stack *rs_cpython_reader_read(struct rs_cpython_reader *reader,
                                                      struct rs_cpython_process *process,
                                                      struct rs_cpython_thread *thread, bool is_asleep)
{
    struct rs_cpython_stack *stack = &reader->stack;
    size_t count = 0;
    bool is_doubted = true;
    rs_cpython_reader_walk(reader, process);
    for (unsigned attempt = 0; is_doubted && !count && attempt < (is_asleep ? 1 : MOST_ATTEMPTS); attempt++) {
        enum outcome outcome = take_copy(reader, thread, &reader->first);
        if (outcome == GONE)
            return NULL;
        if (outcome == TORN || !identify_frames(reader, process, thread))
            continue;
        is_doubted = false;
        count = is_asleep ? reader->first.count : check_calls(reader, process, thread, &is_doubted);
    }
    stack->head = (struct rs_cpython_stack_head){RS_CPYTHON_STACK, count && reader->first.is_cut};
    if (is_doubted)
        stack->frames[stack->head.count++] = (struct rs_cpython_frame){0};
    while (count--)
        if (!reader->is_trampoline[count])
            stack->frames[stack->head.count++] = reader->frames[count];
    return stack;
}
