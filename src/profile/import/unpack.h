/* SPDX-License-Identifier: MIT */
/* An input's bytes, gunzipped if they begin as gzip does. One thread at a time. */
#ifndef RS_PROFILE_IMPORT_UNPACK_H
#define RS_PROFILE_IMPORT_UNPACK_H

#define ZLIB_CONST
#include <zlib.h>

#include "base/error.h"
#include "perfdata/input.h"

/* The most that is held at once: a pprof profile, a file in UTF-16, or else one line. */
#define RS_MOST_UNPACKED (1024 * RS_MIB)

/* Set `input` and `name`, and zero the rest. */
struct rs_unpacked {
    struct rs_input *input;
    const char *name;
    struct rs_buffer held; /* the caller may take bytes off its front */
    bool has_ended;
    bool is_gzip, is_within_member;
    z_stream stream;
};

/* Reads until `size` bytes are held, or the input has ended. 0 or a negative errno. */
int rs_unpacked_fill(struct rs_unpacked *bytes, size_t size, struct rs_error *error);
/* If the bytes begin with UTF-16's byte order mark, reads them all and leaves them as UTF-8. */
int rs_unpacked_decode(struct rs_unpacked *bytes, struct rs_error *error);
void rs_unpacked_free(struct rs_unpacked *bytes);

#endif
