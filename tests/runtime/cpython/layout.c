/* SPDX-License-Identifier: MIT */
/* Prints the entry of src/runtime/cpython/layouts.inc for the CPython whose headers it is compiled with. */
#define Py_BUILD_CORE 1
#include <Python.h>
#include <stddef.h>

#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#include <opcode.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

#define VALUE(name, value) printf(" ." #name " = %zu,", (size_t)(value))
#define OFFSET(name, type, member) VALUE(name, offsetof(type, member))
#define NEW_LINE() printf("\n")

static void print_threads(void)
{
    /* From 3.13 on these three may move in any release, and each process publishes them. */
#if PY_MINOR_VERSION < 13
    OFFSET(runtime_interpreters, _PyRuntimeState, interpreters.head);
    OFFSET(interpreter_next, PyInterpreterState, next);
#if PY_MINOR_VERSION < 11
    OFFSET(interpreter_threads, PyInterpreterState, tstate_head);
#else
    OFFSET(interpreter_threads, PyInterpreterState, threads.head);
#endif
#else
    OFFSET(published.runtime_interpreters, _Py_DebugOffsets, runtime_state.interpreters_head);
    OFFSET(published.interpreter_next, _Py_DebugOffsets, interpreter_state.next);
    OFFSET(published.interpreter_threads, _Py_DebugOffsets, interpreter_state.threads_head);
    NEW_LINE();
    OFFSET(published.thread_pthread, _Py_DebugOffsets, thread_state.thread_id);
    OFFSET(published.frame_owner, _Py_DebugOffsets, interpreter_frame.owner);
    OFFSET(published.code_instructions, _Py_DebugOffsets, code_object.co_code_adaptive);
#endif
    NEW_LINE();
    OFFSET(thread_previous, PyThreadState, prev);
    OFFSET(thread_next, PyThreadState, next);
    OFFSET(thread_interpreter, PyThreadState, interp);
    OFFSET(thread_pthread, PyThreadState, thread_id);
    NEW_LINE();
#if PY_MINOR_VERSION < 11
    OFFSET(thread_frame, PyThreadState, frame);
#elif PY_MINOR_VERSION < 13
    OFFSET(thread_tid, PyThreadState, native_thread_id);
    OFFSET(thread_frame, PyThreadState, cframe);
    OFFSET(cframe_frame, _PyCFrame, current_frame);
    OFFSET(cframe_previous, _PyCFrame, previous);
#else
    OFFSET(thread_tid, PyThreadState, native_thread_id);
    OFFSET(thread_frame, PyThreadState, current_frame);
#endif
    NEW_LINE();
}

static void print_frames(void)
{
#if PY_MINOR_VERSION < 11
    OFFSET(frame_previous, PyFrameObject, f_back);
    OFFSET(frame_code, PyFrameObject, f_code);
    OFFSET(frame_instruction, PyFrameObject, f_lasti);
#elif PY_MINOR_VERSION < 13
    OFFSET(frame_previous, _PyInterpreterFrame, previous);
    OFFSET(frame_code, _PyInterpreterFrame, f_code);
    OFFSET(frame_instruction, _PyInterpreterFrame, prev_instr);
#else
    OFFSET(frame_previous, _PyInterpreterFrame, previous);
    OFFSET(frame_code, _PyInterpreterFrame, f_executable);
    OFFSET(frame_instruction, _PyInterpreterFrame, instr_ptr);
#endif
#if PY_MINOR_VERSION == 9
    OFFSET(frame_state, PyFrameObject, f_executing);
    VALUE(executing, 1);
#elif PY_MINOR_VERSION == 10
    OFFSET(frame_state, PyFrameObject, f_state);
    VALUE(executing, FRAME_EXECUTING);
#else
    OFFSET(frame_owner, _PyInterpreterFrame, owner);
    NEW_LINE();
#if PY_MINOR_VERSION == 11
    OFFSET(frame_is_entry, _PyInterpreterFrame, is_entry);
#else
    VALUE(first_shim_owner, FRAME_OWNED_BY_FRAME_OBJECT + 1);
#endif
#if defined(Py_GIL_DISABLED) && PY_MINOR_VERSION >= 14
    OFFSET(frame_copy, _PyInterpreterFrame, tlbc_index);
    OFFSET(code_copies, PyCodeObject, co_tlbc);
    OFFSET(copies_entries, _PyCodeArray, entries);
#endif
    printf(" .exits = {%d, %d, %d", RETURN_VALUE, RETURN_GENERATOR, YIELD_VALUE);
#ifdef RETURN_CONST
    printf(", %d, %d", RETURN_CONST, INSTRUMENTED_RETURN_CONST);
#endif
#ifdef INSTRUMENTED_RETURN_VALUE
    printf(", %d, %d", INSTRUMENTED_RETURN_VALUE, INSTRUMENTED_YIELD_VALUE);
#endif
    printf("},");
#if PY_MINOR_VERSION >= 13
    VALUE(after_generator, POP_TOP);
#endif
#endif
    NEW_LINE();
}

static void print_code(void)
{
    OFFSET(object_type, PyObject, ob_type);
    OFFSET(object_size, PyVarObject, ob_size);
    OFFSET(bytes_data, PyBytesObject, ob_sval);
    NEW_LINE();
    OFFSET(code_file, PyCodeObject, co_filename);
    OFFSET(code_first_line, PyCodeObject, co_firstlineno);
#if PY_MINOR_VERSION == 9
    OFFSET(code_lines, PyCodeObject, co_lnotab);
#else
    OFFSET(code_lines, PyCodeObject, co_linetable);
#endif
#if PY_MINOR_VERSION < 11
    OFFSET(code_name, PyCodeObject, co_name);
#else
    OFFSET(code_name, PyCodeObject, co_qualname);
    OFFSET(code_instructions, PyCodeObject, co_code_adaptive);
#endif
    NEW_LINE();
}

static void print_text(void)
{
    PyASCIIObject text;
    uint32_t bits;
    memset(&text, 0, sizeof text);
    text.state.kind = text.state.compact = text.state.ascii = 1;
    memcpy(&bits, &text.state, sizeof bits);
    /* The reader counts on three bits of kind, and then those two flags. */
    if (bits >> __builtin_ctz(bits) != 0x19)
        abort();
    OFFSET(text_length, PyASCIIObject, length);
    OFFSET(text_state, PyASCIIObject, state);
    VALUE(text_kind_shift, __builtin_ctz(bits));
    VALUE(text_ascii_data, sizeof(PyASCIIObject));
    VALUE(text_wide_data, sizeof(PyCompactUnicodeObject));
}

int main(void)
{
    printf("{.minor = %d,", PY_MINOR_VERSION);
#ifdef Py_GIL_DISABLED
    VALUE(is_free_threaded, 1);
#endif
    NEW_LINE();
    print_threads();
    print_frames();
    print_code();
    print_text();
    printf("},\n");
    return 0;
}
