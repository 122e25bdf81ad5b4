/* SPDX-License-Identifier: MIT */
/* The names and line tables of Java methods, by the address of their Method. One thread at a time. */
#ifndef RS_RUNTIME_HOTSPOT_METHODS_H
#define RS_RUNTIME_HOTSPOT_METHODS_H

#include "base/map.h"
#include "runtime/hotspot/vm.h"

#define RS_JVM_NO_BCI UINT32_MAX

struct rs_jvm_line {
    uint32_t bci, line;
    uint32_t number; /* of its frame; 0 until it is interned */
};

struct rs_jvm_method {
    uint64_t bytecodes, pool_cache; /* an interpreted frame points to both */
    uint32_t code_size;
    bool is_native;
    uint64_t epoch;
    uint64_t valid_from, checked; /* it is known to have been there between these times */
    size_t size;
    const char *name, *file;
    size_t line_count;
    struct rs_jvm_line lines[]; /* by rising bci, after one that has no line */
};

/* All zeroes is empty. */
struct rs_jvm_methods {
    struct rs_map by_address;
};

/*
 * NULL unless a method was there at the sample's time. `afresh` distrusts the cache. The result is borrowed until the
 * next call.
 */
struct rs_jvm_method *rs_jvm_method_at(struct rs_jvm_vm *vm, struct rs_jvm_methods *methods, uint64_t address,
                                       bool afresh);
/* The number of the frame for that bytecode, or for RS_JVM_NO_BCI. */
uint32_t rs_jvm_method_frame(const struct rs_jvm_vm *vm, struct rs_jvm_method *method, uint32_t bci);
/* Leaves it empty. */
void rs_jvm_methods_free(struct rs_jvm_methods *methods);

#endif
