/* SPDX-License-Identifier: MIT */
/* Finds CPython in a file, and that file in a running process. Any thread. */
#ifndef RS_RUNTIME_CPYTHON_EXAMINE_H
#define RS_RUNTIME_CPYTHON_EXAMINE_H

#include "object/elf_file.h"
#include "runtime/cpython/versions.h"

/* `bias` leads from the file's addresses to the process's. On failure the message completes "it runs ". */
int rs_cpython_examine(const struct rs_elf *elf, uint64_t bias, struct rs_cpython_interpreter *python,
                       struct rs_error *error);

/* Looks at a process's program, and at its libraries that are named for Python. */
bool rs_cpython_examine_process(uint32_t pid, struct rs_cpython_interpreter *python);
/* False unless the file itself holds a usable interpreter. Addresses are the file's own. */
bool rs_cpython_examine_program(const char *path, struct rs_cpython_interpreter *python);

#endif
