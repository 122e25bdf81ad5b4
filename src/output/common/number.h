/* SPDX-License-Identifier: MIT */
/*
 * Numbers as text, much faster than printf and the same in any locale. A `width` is printf's: the least number of
 * columns, with spaces on the left, or on the right when it is negative. Any thread, each with its own buffer.
 */
#ifndef RS_OUTPUT_COMMON_NUMBER_H
#define RS_OUTPUT_COMMON_NUMBER_H

#include "base/buffer.h"

struct rs_profile_event;

void rs_put_unsigned(struct rs_buffer *out, uint64_t value, int width);
void rs_put_signed(struct rs_buffer *out, int64_t value, int width);
/* Lower case, with no 0x. */
void rs_put_hex(struct rs_buffer *out, uint64_t value, int width);
/* With leading zeroes, to at least `digits` digits. */
void rs_put_zero_padded(struct rs_buffer *out, uint64_t value, unsigned digits);
/* `units` / 10^decimals, exactly: (1234, 2) is "12.34". */
void rs_put_fixed(struct rs_buffer *out, uint64_t units, unsigned decimals, int width);
/* 100 x part / whole with two decimals and a % sign; "0.00%" when `whole` is 0. */
void rs_put_percent(struct rs_buffer *out, uint64_t part, uint64_t whole, int width);
/* Pads what was added since `start` to `width` bytes. */
void rs_put_padding(struct rs_buffer *out, size_t start, int width);

/* Quantities for people. Each result lives to the end of the full expression: printf("%s", rs_count_text(n).text). */
struct rs_quantity {
    char text[32];
};

struct rs_quantity rs_count_text(uint64_t count);                /* "1,234,567" */
struct rs_quantity rs_duration_text(uint64_t nanoseconds);       /* "12.3 ms", "4.56 s" */
struct rs_quantity rs_size_text(uint64_t bytes);                 /* "1.50 MiB" */
struct rs_quantity rs_share_text(uint64_t part, uint64_t whole); /* "12.3%", "<0.1%"; "100%" only for all of it */

/* As a time, a size or a count, whichever the event's period is. */
struct rs_quantity rs_period_text(const struct rs_profile_event *event, uint64_t period);

#endif
