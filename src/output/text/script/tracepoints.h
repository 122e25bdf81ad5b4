/* SPDX-License-Identifier: MIT */
/* The fields of tracepoint samples, through libtraceevent. One thread at a time. */
#ifndef RS_OUTPUT_TEXT_SCRIPT_TRACEPOINTS_H
#define RS_OUTPUT_TEXT_SCRIPT_TRACEPOINTS_H

#include "output/common/json.h"
#include "perfdata/header.h"
#include "process/machine.h"

struct rs_symbolizer;
struct rs_tracepoints;

/* Borrows the header and the symbolizer, which names kernel addresses. */
struct rs_tracepoints *rs_tracepoints_new(const struct rs_header *header, struct rs_symbolizer *symbolizer,
                                          struct rs_error *error);
void rs_tracepoints_free(struct rs_tracepoints *tracepoints);

bool rs_tracepoint_has_format(struct rs_tracepoints *tracepoints, uint32_t event);

/* The sample in the kernel's words, not escaped, valid until the next call. NULL if its format is absent or unfit. */
const char *rs_tracepoint_text(struct rs_tracepoints *tracepoints, uint32_t event, const struct rs_task *task,
                               const struct rs_sample *sample);
/* An object with a member for each field; nothing if its format is absent or unfit. */
void rs_tracepoint_json(struct rs_tracepoints *tracepoints, uint32_t event, const struct rs_sample *sample,
                        struct rs_json *json, const char *key);

#endif
