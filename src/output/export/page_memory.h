/* SPDX-License-Identifier: MIT */
/* The page's curves of live bytes and resident memory. Any thread. */
#ifndef RS_OUTPUT_EXPORT_PAGE_MEMORY_H
#define RS_OUTPUT_EXPORT_PAGE_MEMORY_H

#include "output/export/writer.h"

/* The member "memory", which page/memory.js reads; nothing for a profile with no heap. */
void rs_page_memory_json(const struct rs_export *job, struct rs_json *json);

#endif
