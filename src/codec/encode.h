/* SPDX-License-Identifier: MIT */
/*
 * The decoder's inverse: appends one record, laid out as the kernel would for `layout`. Each call gives 0, -E2BIG for
 * a record over RS_RECORD_MAX_SIZE, or -ENOMEM, and on failure leaves the buffer's size as it was. Any thread.
 */
#ifndef RS_CODEC_ENCODE_H
#define RS_CODEC_ENCODE_H

#include <ringside/record.h>

#include "base/buffer.h"

/*
 * Writes the fields that the layout selects, whatever `sample->fields` says: start from a zeroed sample, or from one
 * decoded with at least those fields. A stack takes max(stack_size, stack_capacity) bytes. Registers and counter
 * values are converted to the layout's mask and format, with 0 for what they lack.
 */
int rs_encode_sample(struct rs_buffer *buffer, const struct rs_layout *layout, const struct rs_sample *sample);

/* Any other kernel record; -EINVAL for a type that is none. An MMAP2 with a build id gets its misc bit. */
int rs_encode_record(struct rs_buffer *buffer, const struct rs_layout *layout, const struct rs_record *record);

#endif
