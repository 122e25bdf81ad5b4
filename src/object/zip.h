/* SPDX-License-Identifier: MIT */
/* The members of a zip archive that are stored as they are, and so can be mapped where they lie. Any thread. */
#ifndef RS_OBJECT_ZIP_H
#define RS_OBJECT_ZIP_H

#include "base/util.h"

/* A member's path is its archive's, this mark and its name, as on Android: /data/base.apk!/lib/libgame.so. */
#define RS_ZIP_MARK "!/"

struct rs_zip_member {
    uint64_t offset, size; /* of its contents */
    char name[1024];
};

/* Both give false for a file that is no sound archive. */
bool rs_zip_find_name(int fd, const char *name, struct rs_zip_member *member);
bool rs_zip_find_offset(int fd, uint64_t offset, struct rs_zip_member *member);

#endif
