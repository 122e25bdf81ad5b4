/* SPDX-License-Identifier: MIT */
/*
 * Where one build of V8 keeps things. Most of it comes from the `v8dbg_*` constants that Node exports for debuggers;
 * the rest follows from V8's object definitions and its version. Constant once read.
 */
#ifndef RS_RUNTIME_V8_LAYOUT_H
#define RS_RUNTIME_V8_LAYOUT_H

#include "base/util.h"

/* The instance types that matter here. Several of V8's may be one of these. */
enum rs_v8_type {
    RS_V8_OTHER,
    RS_V8_STRING,
    RS_V8_MAP,
    RS_V8_CLOSURE, /* JSFunction */
    RS_V8_SHARED,  /* SharedFunctionInfo */
    RS_V8_SHARED_WRAPPER,
    RS_V8_SCOPE_INFO,
    RS_V8_SCRIPT,
    RS_V8_DEBUG_INFO,
    RS_V8_BYTECODE,
    RS_V8_INTERPRETER_DATA,
    RS_V8_FEEDBACK_VECTOR,
    RS_V8_CODE,
    RS_V8_INSTRUCTION_STREAM,
    RS_V8_BYTE_ARRAY,
    RS_V8_ARRAY,
};

#define RS_V8_MAX_TYPES 24
#define RS_V8_MAX_BYTECODES 256

/* Offsets are from the start of an object. */
struct rs_v8_layout {
    int32_t major, minor;
    struct {
        int32_t first, last;
        enum rs_v8_type type;
    } types[RS_V8_MAX_TYPES];
    size_t type_count;
    int32_t closure_shared, shared_name, shared_script;
    int32_t scope_first_variable; /* a count of words */
    int32_t bytecode_start, bytecode_positions, bytecode_constants;
    bool has_instruction_streams; /* or else the instructions are in the Code object */
    bool stream_has_relocations;
    int32_t instructions_start, code_stream, code_flags, code_size, code_data, code_positions;
    int32_t kind_interpreted, kind_baseline, kind_regexp;
    int32_t deopt_literals, deopt_shared, deopt_inlinings; /* indexes */
    bool has_breakable_positions;                          /* a second flag in each entry of a position table */
    int32_t frame_wasm;
    /* By operand scale and opcode. Without them, baseline code has no lines. */
    uint8_t bytecode_sizes[3][RS_V8_MAX_BYTECODES];
};

/* Copies up to `size` bytes of a symbol's value. Returns the symbol's whole size, or 0 when there is none. */
typedef size_t rs_v8_symbol_reader(void *context, const char *name, void *bytes, size_t size);

/* False for a version or a configuration that is not known. `major` and `minor` are set even so, or are 0. */
bool rs_v8_read_layout(struct rs_v8_layout *layout, rs_v8_symbol_reader *read, void *context);

#endif
