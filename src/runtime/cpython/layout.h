/* SPDX-License-Identifier: MIT */
/* Where one version of CPython keeps what we read. The BPF program includes this too. */
#ifndef RS_RUNTIME_CPYTHON_LAYOUT_H
#define RS_RUNTIME_CPYTHON_LAYOUT_H

#include <stdint.h>

/* Offsets, named for their struct; 0 also stands for a member that a version lacks. layouts.inc has the values. */
struct rs_cpython_layout {
    uint8_t minor, is_free_threaded;
    uint32_t runtime_interpreters, interpreter_next, interpreter_threads;
    /* Where _Py_DebugOffsets has the members of the same names. */
    struct {
        uint16_t runtime_interpreters, interpreter_next, interpreter_threads;
        uint16_t thread_pthread, frame_owner, code_instructions;
    } published;

    /* The rest are single bytes, which tells the kernel's verifier that they stay within a block. */
    uint8_t thread_previous, thread_next, thread_interpreter, thread_pthread, thread_tid;
    uint8_t thread_frame; /* in 3.11 and 3.12 it leads to a _PyCFrame */
    uint8_t cframe_frame, cframe_previous;

    uint8_t frame_previous, frame_code, frame_instruction;
    uint8_t frame_state, executing;        /* before 3.11: a member, and its value in a frame that runs */
    uint8_t frame_is_entry;                /* 3.11: set in the first frame of each call of the interpreter's loop */
    uint8_t frame_owner, first_shim_owner; /* from 3.12: each such call has a shim frame on the machine's stack */
    uint8_t frame_copy, code_copies, copies_entries; /* free-threaded: each thread may run a copy of the bytecode */
    uint8_t exits[7];        /* the opcodes at which a frame rests once it has left; the second is RETURN_GENERATOR */
    uint8_t after_generator; /* from 3.13 it rests one further on, at this opcode */

    uint8_t object_type, object_size, bytes_data;
    uint8_t code_name, code_file, code_first_line, code_lines, code_instructions;
    uint8_t text_length, text_state, text_kind_shift, text_ascii_data, text_wide_data;
};

/* The bounds of a file's code and data, as the kernel notes them for a program. */
struct rs_cpython_bounds {
    uint64_t start_code, end_code, start_data, end_data;
};

/* The interpreter of one process. */
struct rs_cpython_interpreter {
    struct rs_cpython_layout layout;
    uint64_t runtime, code_type; /* the addresses of _PyRuntime and PyCode_Type */
    uint64_t loop, loop_size;    /* of _PyEval_EvalFrameDefault */
    struct rs_cpython_bounds bounds;
};

#endif
