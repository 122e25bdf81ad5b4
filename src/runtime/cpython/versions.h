/* SPDX-License-Identifier: MIT */
/* Which layout a build of CPython has. The heap sampler links this too, so it calls nothing. Any thread. */
#ifndef RS_RUNTIME_CPYTHON_VERSIONS_H
#define RS_RUNTIME_CPYTHON_VERSIONS_H

#include "base/util.h"
#include "runtime/cpython/layout.h"

#define RS_CPYTHON_PUBLISHED_SIZE 1024

struct rs_cpython_build {
    unsigned major, minor;
    const uint8_t *runtime; /* the first RS_CPYTHON_PUBLISHED_SIZE bytes of _PyRuntime; or NULL */
    bool traces_references; /* it has _Py_ForgetReference */
};

/* NULL for a version that we do not know. */
const struct rs_cpython_layout *rs_cpython_layout_of(unsigned minor, bool is_free_threaded);
bool rs_cpython_is_free_threaded(const struct rs_cpython_build *build);
/* False for such a version, and for an unusual build. */
bool rs_cpython_find_layout(const struct rs_cpython_build *build, struct rs_cpython_layout *layout);

#endif
