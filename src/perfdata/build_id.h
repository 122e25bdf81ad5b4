/* SPDX-License-Identifier: MIT */
/* Build id records: the entries of the BUILD_ID feature, which a pipe carries among its other records. Any thread. */
#ifndef RS_PERFDATA_BUILD_ID_H
#define RS_PERFDATA_BUILD_ID_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "perfdata/header.h"

/* Reads one entry, whose path then points into the cursor's bytes. False if it is damaged. */
bool rs_build_id_read(struct rs_cursor *cursor, struct rs_header_build_id *build_id);

void rs_build_id_write(struct rs_buffer *out, const struct rs_header_build_id *build_id);

#endif
