/* SPDX-License-Identifier: MIT */
/* Reads /proc/kallsyms, or a saved copy: CRLF, blank lines and 0x are fine. Any thread. */
#ifndef RS_OBJECT_KALLSYMS_H
#define RS_OBJECT_KALLSYMS_H

#include "base/error.h"
#include "base/vector.h"

#define RS_KALLSYMS_PATH "/proc/kallsyms"

/* The strings last until the visitor returns. */
struct rs_kallsyms_entry {
    uint64_t address;
    char type; /* as in nm: T, t, W, D... */
    const char *name;
    size_t name_length;
    const char *module; /* without its brackets; NULL for the kernel itself */
};

/* Returns 0 to go on, 1 to stop, or a negative errno to fail. */
typedef int rs_kallsyms_visitor(void *context, const struct rs_kallsyms_entry *entry);

/* Visits each symbol in the file's order, reading no further than needed. Fails when no line is a symbol. */
int rs_kallsyms_read(int fd, rs_kallsyms_visitor *visit, void *context, struct rs_error *error);

/* The name and size of the kernel mapping that describes one CPU's alias of the system call entry page. */
#define RS_ENTRY_TRAMPOLINE_NAME "__entry_SYSCALL_64_trampoline"
#define RS_ENTRY_TRAMPOLINE_SIZE 4096

/* What a recorder needs to describe the kernel. */
struct rs_kernel_text {
    const char *reference;      /* "_text" or "_stext": the mapping is named "[kernel.kallsyms]" and this */
    uint64_t start;             /* its address, and the mapping's offset; 0 when addresses are hidden from this user */
    uint64_t end;               /* _etext; 0 unless the whole file was read */
    uint64_t trampoline_target; /* _entry_trampoline: the offset of each trampoline's mapping */
    RS_VECTOR(uint64_t) trampolines; /* the start of each; the caller frees the vector */
};

/* Reading the first lines takes well under a millisecond; `whole` takes as long as the kernel needs to print all. */
int rs_kernel_text_read(const char *path, bool whole, struct rs_kernel_text *text, struct rs_error *error);
/* Whether a kernel of this `uname -m` and `uname -r` may have entry trampolines, so that `whole` is needed. */
bool rs_kernel_may_have_trampolines(const char *machine, const char *release);

#endif
