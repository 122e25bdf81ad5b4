/* SPDX-License-Identifier: MIT */
/*
 * A running HotSpot VM, seen from outside: its memory, and the layouts that it exports for debuggers (VMStructs).
 * One thread at a time.
 */
#ifndef RS_RUNTIME_HOTSPOT_VM_H
#define RS_RUNTIME_HOTSPOT_VM_H

#include "base/cursor.h"
#include "runtime/runtime.h"

/* The offset of a field that this version lacks. */
#define RS_JVM_ABSENT UINT64_MAX

/* Offsets of fields, sizes of types and, in `statics`, addresses of variables. */
struct rs_jvm_layout {
    struct {
        uint64_t version, heaps, low_bound, high_bound, interpreter, call_stub_return, counters, threads;
    } statics;
    struct {
        uint64_t length, data;
    } array;
    struct {
        uint64_t memory, segment_map, log2_segment_size, space_low, space_high, block_used, block_size;
    } heap;
    struct {
        uint64_t name, size, frame_size, frame_complete, oop_maps, oop_map_count;
        uint64_t code_begin, code_end;     /* addresses, until JDK 22 */
        uint64_t code_offset, data_offset; /* from then on */
        uint64_t mutable_data, mutable_size, relocation_size;
    } blob;
    struct {
        uint64_t size, method, compile_id, osr_entry, original_pc, pcs_offset;
        uint64_t verified_entry, deopt, deopt_mh, scopes_begin, metadata_offset, dependencies_offset;
        uint64_t verified_offset, deopt_offset, deopt_mh_offset, scopes_offset, immutable_data, immutable_size;
    } nmethod;
    struct {
        uint64_t size, pc, scope;
    } pc_desc;
    struct {
        uint64_t buffer, end, codelet_size, codelet_description, codelet_header_size;
    } interpreter;
    struct {
        uint64_t const_method, access_flags;
    } method;
    struct {
        uint64_t size, pool, words, flags, code_size, name_index;
    } const_method;
    struct {
        uint64_t size, holder, cache, length, source_file_index;
    } pool;
    struct {
        uint64_t length, body;
    } symbol;
    struct {
        uint64_t first, count, length, name, data;
    } counters;
    struct {
        uint64_t count, items, stack_base, stack_size, anchor, last_sp;
    } threads;
    uint64_t class_name;
};

/* The variables of libjvm.so that are found by their symbols. The last three are not exported, and may be stripped. */
enum rs_jvm_symbol {
    RS_JVM_FIELDS,
    RS_JVM_FIELD_STRIDE,
    RS_JVM_FIELD_TYPE,
    RS_JVM_FIELD_OFFSET,
    RS_JVM_FIELD_NAME,
    RS_JVM_FIELD_IS_STATIC,
    RS_JVM_FIELD_ADDRESS,
    RS_JVM_TYPES,
    RS_JVM_TYPE_STRIDE,
    RS_JVM_TYPE_NAME,
    RS_JVM_TYPE_SIZE,
    RS_JVM_STUB_LIST,      /* leads to the names of stubs */
    RS_JVM_RETURN_BARRIER, /* where a virtual thread returns to those of its frames that are on the heap */
    RS_JVM_LAST_COMPILE_ID,
    RS_JVM_SYMBOL_COUNT
};

extern const char *const rs_jvm_symbol_names[RS_JVM_SYMBOL_COUNT];

struct rs_jvm_vm {
    struct rs_runtime_process *process;
    uint64_t symbols[RS_JVM_SYMBOL_COUNT]; /* their addresses, or 0 */
    struct rs_jvm_layout layout;
    uint32_t version;          /* 17 for JDK 17; 0 until it is known */
    uint64_t low, high;        /* the bounds of all generated code */
    uint64_t call_stub_return; /* where Java code returns to the VM */
    uint64_t unloaded_counter; /* the address of the count of unloaded classes; or 0 */

    /* Memory is read after the sample was taken. What was read at `now` holds for all samples up to then. */
    uint64_t sample_time, now;
    int64_t clock_offset; /* from our clock to that of the samples */
    uint64_t last_look;   /* the last `now` at which the process was there */
    uint64_t epoch;       /* changes whenever a class may have been unloaded */
    uint64_t epoch_start; /* samples from then on are known to be after the last unloading */
    bool is_gone;         /* the process can no longer be read, and only what is cached can be used */
    size_t cached_bytes;
    /* A ring of the latest looks at the last compile id, for when the samples are far behind. */
    struct {
        uint64_t time, id;
    } compiles[256];
    size_t compile_count;
};

enum rs_jvm_state {
    RS_JVM_READY,
    RS_JVM_NOT_READY, /* it is still starting, or cannot be read */
    RS_JVM_UNSUPPORTED,
};

/* Reads the tables. Set `process` and `symbols`, and zero the rest. It may be called again until the VM is ready. */
enum rs_jvm_state rs_jvm_vm_open(struct rs_jvm_vm *vm);
/* Comes before each walk. `now` is a time on the samples' clock that has already come. */
void rs_jvm_vm_advance(struct rs_jvm_vm *vm, uint64_t sample_time, uint64_t now);

/* Whether what has just been read may belong to a class that took the place of the sample's. */
bool rs_jvm_may_have_unloaded(const struct rs_jvm_vm *vm);
/* Whether something that was last seen at that time serves for the sample, though the process has ended. */
bool rs_jvm_trusts_at_exit(const struct rs_jvm_vm *vm, uint64_t checked);
/* True if it is certain that this compilation was asked for only after the sample. */
bool rs_jvm_is_later_compile(const struct rs_jvm_vm *vm, uint64_t id);

static inline bool rs_jvm_read(const struct rs_jvm_vm *vm, uint64_t address, void *bytes, size_t size)
{
    return !vm->is_gone && rs_runtime_read(vm->process, address, bytes, size);
}

/* The unsigned number of `size` bytes at `address`; 0 when it cannot be read. */
uint64_t rs_jvm_read_number(const struct rs_jvm_vm *vm, uint64_t address, size_t size);
/* A C string, cut to fit. False, and "", when it cannot be read. */
bool rs_jvm_read_string(const struct rs_jvm_vm *vm, uint64_t address, char *text, size_t size);

/* The unsigned field of `size` bytes in a copy of an object. One that lies outside fails the cursor. */
static inline uint64_t rs_jvm_field(struct rs_cursor *object, uint64_t offset, size_t size)
{
    rs_cursor_seek(object, offset);
    return size == 8   ? rs_cursor_u64(object)
           : size == 4 ? rs_cursor_u32(object)
           : size == 2 ? rs_cursor_u16(object)
                       : rs_cursor_u8(object);
}

/* The next number of one of the VM's compressed streams (UNSIGNED5). */
uint32_t rs_jvm_stream_next(const struct rs_jvm_vm *vm, struct rs_cursor *stream);

#endif
