/* SPDX-License-Identifier: MIT */
/*
 * Objects in the heap of a running V8. The collector may have moved or freed any of them, so each is read with its
 * type, and no length or pointer in it is trusted. One thread at a time.
 */
#ifndef RS_RUNTIME_V8_HEAP_H
#define RS_RUNTIME_V8_HEAP_H

#include "base/arena.h"
#include "base/map.h"
#include "runtime/code_map.h"
#include "runtime/runtime.h"
#include "runtime/v8/check.h"
#include "runtime/v8/layout.h"

/* A system call costs far more than the bytes that it copies, and the parts of a function lie together. */
struct rs_v8_block {
    uint64_t address, time;
    size_t size;
    uint8_t bytes[2048];
};

/* Set the members before `clock` and zero the rest. */
struct rs_v8_heap {
    const struct rs_v8_layout *layout;
    struct rs_runtime_process *process;
    struct rs_v8_clock clock;
    size_t budget;                               /* the bytes that this sample may still read */
    struct rs_map instance_types;                /* by the address of a map */
    struct rs_map scripts, functions, bytecodes; /* these and `codes` point into the arena */
    struct rs_code_map codes;
    struct rs_arena arena;
    struct rs_v8_block blocks[32]; /* each holds until `clock.now` changes */
};

void rs_v8_heap_begin(struct rs_v8_heap *heap, uint64_t sample_time, uint64_t now);
/* Drops all that is known. The heap can still be used. */
void rs_v8_heap_clear(struct rs_v8_heap *heap);

size_t rs_v8_read(struct rs_v8_heap *heap, uint64_t address, void *bytes, size_t size);
/* Zeroed and in the arena, or NULL. */
void *rs_v8_new(struct rs_v8_heap *heap, size_t count, size_t size);
/* Out of memory, it forgets instead. */
void rs_v8_remember(struct rs_map *map, uint64_t key, void *pointer);

/* The first bytes of an object, with zeroes for any that could not be read. */
struct rs_v8_object {
    uint64_t pointer; /* tagged; where it is now, if it has moved */
    enum rs_v8_type type;
    uint16_t instance_type;
    uint8_t bytes[128];
};

#define RS_V8_WEAK UINT64_C(2)

static inline bool rs_v8_is_pointer(uint64_t value)
{
    return (value & 7) == 1 && value > 64 * RS_KIB && value >> 48 == 0;
}

static inline int32_t rs_v8_small_integer(uint64_t value)
{
    return (int32_t)(value >> 32);
}

static inline uint64_t rs_v8_word(const struct rs_v8_object *object, int32_t offset)
{
    uint64_t word = 0;
    if ((uint32_t)offset <= sizeof object->bytes - sizeof word)
        memcpy(&word, object->bytes + offset, sizeof word);
    return word;
}

/* The type of the objects that begin with the word `map`. */
enum rs_v8_type rs_v8_type_of_map(struct rs_v8_heap *heap, uint64_t map);
/* Takes any value, weak pointers too. RS_V8_OTHER for what is no object. */
enum rs_v8_type rs_v8_load(struct rs_v8_heap *heap, uint64_t value, struct rs_v8_object *object);
/* The word at an offset that may be beyond `bytes`, or 0. */
uint64_t rs_v8_field(struct rs_v8_heap *heap, const struct rs_v8_object *object, uint64_t offset);
/* An element of an RS_V8_ARRAY, or 0. */
uint64_t rs_v8_element(struct rs_v8_heap *heap, const struct rs_v8_object *array, int32_t index);
/* The contents of an array, a byte array or bytecode, for the caller to free; or NULL. */
uint8_t *rs_v8_copy_bytes(struct rs_v8_heap *heap, uint64_t value, enum rs_v8_type type, size_t *size);

#endif
