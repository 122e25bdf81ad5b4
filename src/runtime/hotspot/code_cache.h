/* SPDX-License-Identifier: MIT */
/* Copies of the VM's generated code, a blob at a time, which are checked against the process. One thread at a time. */
#ifndef RS_RUNTIME_HOTSPOT_CODE_CACHE_H
#define RS_RUNTIME_HOTSPOT_CODE_CACHE_H

#include "base/arena.h"
#include "base/map.h"
#include "runtime/code_map.h"
#include "runtime/hotspot/vm.h"
#include "unwind/code.h"

enum rs_jvm_blob_kind {
    RS_JVM_COMPILED,       /* by C1, C2 or Graal */
    RS_JVM_NATIVE_WRAPPER, /* a native method, or an intrinsic of method handles */
    RS_JVM_INTERPRETER,
    RS_JVM_ADAPTER,  /* between the interpreter's calling convention and that of compiled code */
    RS_JVM_DISPATCH, /* small stubs that leave the stack alone, and come and go within their blob */
    RS_JVM_STUB,
};

/* What tells a blob from the next one in its place. */
struct rs_jvm_blob_identity {
    uint64_t name, size, compile_id;
};

/* One of the many in a blob of stubs. */
struct rs_jvm_routine {
    uint64_t begin, end, name;
    const struct rs_jvm_routine *next;
};

struct rs_jvm_blob {
    /* What each step needs comes first, so that it misses the cache less. */
    struct rs_code_range range; /* with its header */
    uint64_t checked, last_used, valid_from;
    uint64_t code_start;
    enum rs_jvm_blob_kind kind;
    uint32_t frame_size; /* in bytes, with the return address; 0 if it has none or does not say */
    struct rs_cursor code;
    struct rs_map sites; /* see sites.h */
    /* For an nmethod. */
    uint64_t deopt_handlers[2], method, verified_entry, osr_entry;
    uint32_t original_pc_offset; /* where a deoptimized frame keeps its return address */
    bool records_everything;     /* it has scopes for more than its safepoints */
    struct rs_cursor pc_descs, scopes, metadata;

    uint64_t prologue_end; /* 0 if it does not say */
    struct rs_jvm_blob_identity identity;
    char name[64];
    const struct rs_jvm_routine *routines;
    struct rs_arena memory; /* of the sites and the routines */
    size_t size;
    uint8_t bytes[]; /* what the cursors are over */
};

struct rs_jvm_code_heap {
    uint64_t low, high, segment_map;
    unsigned log2_segment_size;
};

/* All zeroes is empty. */
struct rs_jvm_code_cache {
    struct rs_jvm_code_heap heaps[8];
    size_t heap_count;
    struct rs_code_map blobs;
};

static inline bool rs_jvm_is_nmethod(const struct rs_jvm_blob *blob)
{
    return blob->kind == RS_JVM_COMPILED || blob->kind == RS_JVM_NATIVE_WRAPPER;
}

/* The blob whose code had `pc` at the sample's time, or NULL. It is borrowed until the next call. */
struct rs_jvm_blob *rs_jvm_blob_at(struct rs_jvm_vm *vm, struct rs_jvm_code_cache *cache, uint64_t pc);
/* Readies `code` to read the blob's copy, with addresses for positions. */
void rs_jvm_blob_code(struct rs_jvm_blob *blob, struct rs_code *code);
/* Leaves it empty. */
void rs_jvm_code_cache_free(struct rs_jvm_code_cache *cache);

#endif
