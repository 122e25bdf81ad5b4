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

/* Appends one character of Rust's older mangling, such as $LT$ or $uf6$, and returns its length there. 0: none. */
static size_t add_rust_escape(struct rs_buffer *text, const char *at)
{
    static const char *const named[] = {"@$SP$", "*$BP$", "&$RF$", "<$LT$", ">$GT$", "($LP$", ")$RP$", ",$C$"};
    for (size_t i = 0; i < RS_COUNT_OF(named); i++) {
        const char *escape = named[i] + 1;
        if (!strncmp(at, escape, strlen(escape))) {
            rs_buffer_char(text, named[i][0]);
            return strlen(escape);
        }
    }
    size_t digits = strncmp(at, "$u", 2) ? 0 : strspn(at + 2, "0123456789abcdef");
    unsigned long point = digits && digits <= 6 && at[2 + digits] == '$' ? strtoul(at + 2, NULL, 16) : 0;
    if (point < ' ' || (point >= 0x7f && point < 0xa0) || (point >= 0xd800 && point < 0xe000) || point > 0x10ffff)
        return 0;
    int following = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    rs_buffer_char(text, (char)((following ? 0xff80u >> following : 0) | point >> 6 * following));
    while (following--)
        rs_buffer_char(text, (char)(0x80 | (point >> 6 * following & 0x3f)));
    return digits + 3;
}

/* At the first character outside ASCII, libiberty leaves the rest of that part of the name as it is. */
static void finish_rust_name(struct rs_buffer *text)
{
    struct rs_buffer finished = {0};
    if (!strchr(rs_buffer_string(text), '$'))
        return;
    for (const char *at = rs_buffer_string(text); *at;) {
        size_t length = add_rust_escape(&finished, at);
        if (!length) {
            length = strncmp(at, "..", 2) ? 1 : 2;
            rs_buffer_add(&finished, length == 2 ? "::" : at, length);
        }
        at += length;
    }
    rs_buffer_free(text);
    *text = finished;
}

static bool run_demanglers(const char *mangled, struct output *output)
{
    if (setjmp(output->too_long))
        return false;
    /* Rust's older names are valid C++ ones too, so Rust comes first. */
    if (rust_demangle_callback(mangled, DMGL_NO_OPTS, collect, output)) {
        if (mangled[1] == 'Z')
            finish_rust_name(&output->text);
        return true;
    }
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
