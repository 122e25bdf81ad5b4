/* SPDX-License-Identifier: MIT */
/* What the file that holds V8 says of it. Its symbols take some 10 ms to read, so its processes share this. Any thread.
 */
#ifndef RS_RUNTIME_V8_LIBRARY_H
#define RS_RUNTIME_V8_LIBRARY_H

#include "runtime/v8/builtins.h"
#include "runtime/v8/layout.h"

struct rs_v8_library {
    bool is_known; /* or else the layout has only the version */
    struct rs_v8_layout layout;
    struct rs_v8_builtin_accessors accessors; /* for a file with no symbols for its builtins */
    uint64_t builtins_end;
    size_t builtin_count;
    struct rs_v8_builtin builtins[];
};

/* It lives as long as the object. NULL when out of memory. */
const struct rs_v8_library *rs_v8_library_of(struct rs_object *object);

#endif
