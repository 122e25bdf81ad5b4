/* SPDX-License-Identifier: MIT */
/* What a mapping record stands for, and what perf calls it. Any thread. */
#ifndef RS_OBJECT_NAMING_H
#define RS_OBJECT_NAMING_H

#include "object/object.h"

#define RS_KERNEL_NAME "[kernel.kallsyms]"
#define RS_GUEST_KERNEL_NAME "[guest.kernel.kallsyms]"
/* A recorder maps this over code that may have been replaced while mapping records were lost. */
#define RS_LOST_MAPPINGS_NAME "[mappings lost]"

enum rs_mapping_role {
    RS_MAPPING_IGNORED,
    RS_MAPPING_PLAIN,
    RS_MAPPING_TRAMPOLINE, /* an alias of part of the kernel's text */
    RS_MAPPING_JITDUMP,    /* a JIT compiler's way of saying where its dump is */
};

/* An object that is not yet in the registry. Its strings point into the facts, or into itself. */
struct rs_object_draft {
    struct rs_object object;
    char name[256], path[32];
};

/* Fills the draft, and all of the placement but its object. */
enum rs_mapping_role rs_mapping_describe(const struct rs_mapping_facts *facts, const struct rs_objects_options *options,
                                         struct rs_object_draft *draft, struct rs_placement *placement);
void rs_jit_describe(uint32_t pid, struct rs_object_draft *draft);

/* The vmlinux that the recorder used, which it lists among the build ids under its own path; or NULL. */
const char *rs_recorded_vmlinux(const struct rs_header *header);
/* Whether a path that a recording gives for kernel code is a module's. */
bool rs_is_module_path(const char *path);
/* A module's name as the kernel has it, without brackets. Returns `name`. */
const char *rs_module_name(const struct rs_object *module, char *name, size_t size);
/* Whether simpleperf made up this file to hold the symbols of JIT code. Offsets in it are the process's addresses. */
bool rs_is_simpleperf_jit_file(const char *path);
/* Whether `perf inject --jit` made this file, and its mapping record, after the recording. */
bool rs_is_injected_file(const char *path);
/* The length of a path less the " (deleted)" that the kernel adds. */
size_t rs_path_length_undeleted(const char *path);

#endif
