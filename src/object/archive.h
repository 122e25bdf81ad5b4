/* SPDX-License-Identifier: MIT */
/* Libraries that are mapped from inside a zip archive. For the registry's thread. */
#ifndef RS_OBJECT_ARCHIVE_H
#define RS_OBJECT_ARCHIVE_H

#include <limits.h>

#include "object/state.h"

/*
 * Whether a mapping of code is of an ELF file in an archive. If so, *member is the same mapping as one of that file,
 * whose path is written to `path`.
 */
bool rs_archive_member_of(struct rs_objects *objects, const struct rs_mapping_facts *facts,
                          struct rs_mapping_facts *member, char path[PATH_MAX]);

#endif
