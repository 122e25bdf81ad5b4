/* SPDX-License-Identifier: MIT */
/* Quantities as people type them. White space around a value or before its unit is fine. Any thread. */
#ifndef RS_BASE_PARSE_H
#define RS_BASE_PARSE_H

#include "base/error.h"

/* Decimal, or hexadecimal after 0x. */
int rs_parse_number(const char *text, uint64_t *value, struct rs_error *error);
/* "20ms", "1.5 s", "2m": ns, us, ms, s, m, h or d. A bare number is seconds. */
int rs_parse_duration(const char *text, uint64_t *nanoseconds, struct rs_error *error);
/* "64M", "512 KiB", "1.5GB": powers of 1024. A bare number is bytes. */
int rs_parse_size(const char *text, uint64_t *bytes, struct rs_error *error);
/* "5" or "0.5%". */
int rs_parse_percent(const char *text, double *percent, struct rs_error *error);

/* Finds the nearest name for "did you mean". Set `typed`, zero the rest, and offer each candidate. */
struct rs_suggestion {
    const char *typed;
    const char *nearest; /* a borrowed candidate, or NULL when none is close */
    size_t distance;
};

/* True when `candidate` became the nearest. */
bool rs_suggestion_offer(struct rs_suggestion *suggestion, const char *candidate);

#endif
