/* SPDX-License-Identifier: MIT */
/* The parser of each format. */
#ifndef RS_PROFILE_IMPORT_FORMATS_H
#define RS_PROFILE_IMPORT_FORMATS_H

#include "profile/import/stacks.h"
#include "profile/import/unpack.h"

#define RS_IMPORT_FIRST_LOOK (64 * RS_KIB)

/* These go by the bytes that are held: RS_IMPORT_FIRST_LOOK at least, or the whole file. */
bool rs_looks_folded(const struct rs_unpacked *bytes);
bool rs_looks_like_pprof(const struct rs_unpacked *bytes);

int rs_import_folded(struct rs_import *import, struct rs_unpacked *bytes, struct rs_error *error);
int rs_import_pprof(struct rs_import *import, struct rs_unpacked *bytes, struct rs_error *error);

#endif
