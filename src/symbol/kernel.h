/* SPDX-License-Identifier: MIT */
/* Names for the kernel and its modules, from a source that is known to match. For symbol/ only; any thread. */
#ifndef RS_SYMBOL_KERNEL_H
#define RS_SYMBOL_KERNEL_H

#include "symbol/binary.h"
#include "symbol/kallsyms_tables.h"

/* One for a symbolizer. Set the first three members; zero the rest. */
struct rs_kernel_names {
    struct rs_objects *objects;
    struct rs_binaries *binaries;
    pthread_mutex_t lock;

    /* The recorded kernel, copied from its object, since a sweep may take that while modules stay. */
    bool is_known;
    struct rs_binary_id build_id;
    char reference[32], *vmlinux_path;
    uint64_t reference_address;

    bool kallsyms_read, vmlinux_read;
    bool is_running; /* the tables are those of the running kernel */
    struct rs_kallsyms_tables kallsyms;
    bool is_reading_ahead; /* `reader` fills `kallsyms` from the running kernel, with no lock, until it is joined */
    pthread_t reader;
    struct rs_binary *vmlinux;
    uint64_t kallsyms_shift, vmlinux_shift; /* added to a recorded address, it gives the table's */
    char *problem;
};

/* What was settled about one module. All zeroes at first. */
struct rs_module_names {
    bool settled;
    struct rs_symbol_table *table; /* NULL: kallsyms is of no use for it */
    uint64_t shift;
};

/* On the registry's thread, for each new kernel object. */
void rs_kernel_names_adopt(struct rs_kernel_names *kernel, const struct rs_object *object);
/* Before any look-up: begins to read the running kernel's symbols on a thread, if they are likely to be the ones. */
void rs_kernel_names_read_ahead(struct rs_kernel_names *kernel);
void rs_kernel_names_free(struct rs_kernel_names *kernel);

/* Both fill a cleared answer. */
void rs_kernel_describe(struct rs_kernel_names *kernel, struct rs_object *object, uint64_t address, bool with_source,
                        struct rs_answer *answer);
void rs_kernel_describe_module(struct rs_kernel_names *kernel, struct rs_object *object, struct rs_module_names *module,
                               uint64_t address, struct rs_answer *answer);
/* Why the kernel has no names, or NULL. */
const char *rs_kernel_problem(struct rs_kernel_names *kernel, const struct rs_object *object);

#endif
