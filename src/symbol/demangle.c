/* SPDX-License-Identifier: MIT */
/* C++ and Rust names, through libiberty's callback interfaces, which neither allocate nor abort. */
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "symbol/symbolizer.h"

/* libiberty keeps some 64 bytes on the stack for each byte of a name. */
#define MANGLED_LIMIT (4 * RS_KIB)
/* Back-references let a short name unfold without end. */
#define DEMANGLED_LIMIT (64 * RS_KIB)

struct output {
    struct rs_buffer text;
    jmp_buf too_long;
};

static void collect(const char *piece, size_t length, void *context)
{
    struct output *output = context;
    rs_buffer_add(&output->text, piece, length);
    if (output->text.size > DEMANGLED_LIMIT || output->text.failed)
        longjmp(output->too_long, 1);
}

static bool run_demanglers(const char *mangled, struct output *output)
{
    if (setjmp(output->too_long))
        return false;
    /* Rust's older names are valid C++ ones too, so Rust comes first. */
    if (rust_demangle_callback(mangled, DMGL_NO_OPTS, collect, output))
        return true;
    output->text.size = 0;
    /* Its own limit refuses names of a kilobyte, which templates reach with ease. */
    return cplus_demangle_v3_callback(mangled, DMGL_NO_RECURSE_LIMIT, collect, output);
}

char *rs_demangle(const char *raw_name)
{
    if (raw_name[0] != '_' || (raw_name[1] != 'Z' && raw_name[1] != 'R'))
        return NULL;
    /* "@plt" and symbol versions are no part of the mangling. */
    size_t length = strcspn(raw_name, "@");
    char mangled[MANGLED_LIMIT];
    if (length >= sizeof mangled)
        return NULL;
    memcpy(mangled, raw_name, length);
    mangled[length] = '\0';

    struct output output = {0};
    if (run_demanglers(mangled, &output)) {
        rs_buffer_add(&output.text, raw_name + length, strlen(raw_name + length) + 1);
        if (!output.text.failed)
            return output.text.data;
    }
    rs_buffer_free(&output.text);
    return NULL;
}
