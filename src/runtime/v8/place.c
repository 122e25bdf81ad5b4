/* SPDX-License-Identifier: MIT */
/* Tells V8's kinds of code apart. */
#include "runtime/v8/state.h"
#include "unwind/rule.h"

/* Code is in pages of this size and alignment, but for a large function, which has one of its own. */
#define HEAP_PAGE (256 * RS_KIB)

enum {
    NO = 1,
    YES
};

uint64_t *rs_v8_fact(struct rs_v8 *v8, enum rs_v8_fact fact, uint64_t address, const struct rs_v8_code *code)
{
    struct rs_map_entry *entry = rs_map_insert(&v8->facts, rs_hash_pair(address, (uintptr_t)code + fact));
    return entry ? &entry->value : NULL;
}

uint64_t rs_v8_slot(const struct rs_stack_copy *stack, const struct rs_native_frame *frame, int slot)
{
    uint64_t address = frame->fp + (uint64_t)(int64_t)slot, value;
    return frame->fp && address >= frame->sp && rs_stack_read(stack, address, &value) ? value : 0;
}

/* Not before V8 runs: until the file is relocated, its tables are empty. */
static void read_builtin_tables(struct rs_v8 *v8)
{
    if (!v8->accessors.code)
        return;
    rs_v8_builtins_read_tables(&v8->builtins, v8->process, &v8->accessors);
    rs_v8_builtins_finish(&v8->builtins);
    v8->accessors.code = 0;
}

static bool lacks_unwind_data(struct rs_v8 *v8, uint64_t offset)
{
    struct rs_fde fde;
    uint64_t address, *fact = rs_v8_fact(v8, RS_V8_FACT_LACKS_UNWIND_DATA, offset, NULL);
    if (fact && !*fact)
        *fact = rs_rule_entry(v8->process->library, offset, true, &fde, &address) ? NO : YES;
    return fact && *fact == YES;
}

static struct rs_v8_place place_in_file(struct rs_v8 *v8, uint64_t file_address)
{
    /* The deoptimizer makes frames that return to the start of a builtin. No call does: padding lies between them. */
    const struct rs_v8_builtin *builtin = rs_v8_builtin_at(&v8->builtins, file_address);
    bool is_builtin = builtin || !v8->builtins.list.count;
    return (struct rs_v8_place){is_builtin ? RS_V8_BUILTIN : RS_V8_NATIVE, builtin, file_address};
}

/* For short calls V8 maps its builtins again, beside its generated code. Version 10 copies them there instead. */
static bool copies_builtins(struct rs_v8 *v8, const struct rs_mapping *mapping)
{
    const struct rs_v8_builtins *builtins = &v8->builtins;
    uint8_t original[256], copy[sizeof original];
    if (!builtins->list.count || mapping->end - mapping->start < builtins->end - builtins->start)
        return false;
    uint64_t *fact = rs_v8_fact(v8, RS_V8_FACT_COPIES_BUILTINS, rs_hash_pair(mapping->start, mapping->end), NULL);
    if (fact && !*fact)
        *fact = rs_runtime_read(v8->process, mapping->start, copy, sizeof copy) &&
                        rs_runtime_read(v8->process, v8->process->bias + builtins->start, original, sizeof original) &&
                        !memcmp(original, copy, sizeof copy)
                    ? YES
                    : NO;
    return fact && *fact == YES;
}

static struct rs_v8_place place_in_memory(struct rs_v8 *v8, const struct rs_mapping *mapping,
                                          const struct rs_stack_copy *stack, const struct rs_native_frame *frame)
{
    uint64_t address = frame->address - !frame->exact, type = rs_v8_slot(stack, frame, RS_V8_FRAME_CONTEXT);
    read_builtin_tables(v8);
    if (address - mapping->start < v8->builtins.end - v8->builtins.start && copies_builtins(v8, mapping))
        return place_in_file(v8, v8->builtins.start + (frame->address - mapping->start));
    if (type == 2 * (uint64_t)v8->layout.frame_wasm)
        return (struct rs_v8_place){RS_V8_WASM};
    /* A search that will fail, as in another library's generated code, must be short. */
    uint64_t lowest = rs_v8_is_pointer(type) ? 0 : address - address % HEAP_PAGE;
    struct rs_v8_code *code = rs_v8_code_at(&v8->heap, address, RS_MAX(lowest, mapping->start),
                                            rs_v8_slot(stack, frame, RS_V8_FRAME_CLOSURE));
    return (struct rs_v8_place){code ? RS_V8_GENERATED : RS_V8_UNKNOWN, .code = code};
}

struct rs_v8_place rs_v8_place_of(struct rs_v8 *v8, const struct rs_mapping *mapping, const struct rs_stack_copy *stack,
                                  const struct rs_native_frame *frame)
{
    const struct rs_v8_place native = {RS_V8_NATIVE};
    if (!mapping || !mapping->executable)
        return native;
    if (mapping->object->kind == RS_OBJECT_JIT)
        return place_in_memory(v8, mapping, stack, frame);
    uint64_t offset = rs_mapping_offset(mapping, frame->address), file_address;
    if (mapping->object != v8->process->library || !rs_object_address_of(mapping->object, offset, &file_address))
        return native;
    if (!v8->builtins.list.count) {
        if (!lacks_unwind_data(v8, offset - !frame->exact))
            return native;
        read_builtin_tables(v8);
    }
    return place_in_file(v8, file_address);
}
