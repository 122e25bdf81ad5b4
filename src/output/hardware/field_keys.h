/* SPDX-License-Identifier: MIT */
/* The fields of tracepoints as sort keys. One thread at a time. */
#ifndef RS_OUTPUT_HARDWARE_FIELD_KEYS_H
#define RS_OUTPUT_HARDWARE_FIELD_KEYS_H

#include "base/buffer.h"
#include "profile/analyser.h"

#define RS_FIELD_KEY_PREFIX "field:"

/* Gives the labels "trace" and "field:[EVENT.]NAME[/raw]". EVENT is part of a name, or %N for the Nth event. */
extern const struct rs_analyser rs_field_analyser;

/*
 * Copies a list of keys as perf takes them, with the prefix before each word that is no other key and names a field of
 * the recording, and with trace_fields spelled out: for `event` alone, unless that is NULL.
 */
int rs_spell_out_field_keys(struct rs_buffer *out, const char *keys, const struct rs_header *header, const char *event,
                            struct rs_error *error);

#endif
