/* SPDX-License-Identifier: MIT */
/*
 * A tracepoint's print format is a small program, which libtraceevent runs on trust. One from a damaged recording can
 * divide by zero, read far past the sample, or pad a number to a gigabyte. One thread at a time for each format.
 */
#ifndef RS_OUTPUT_TEXT_SCRIPT_PRINT_FORMAT_H
#define RS_OUTPUT_TEXT_SCRIPT_PRINT_FORMAT_H

#include "base/util.h"

struct tep_event;

/* Whether it does none of that with this sample, which holds all of its fields, and reads no array past 64 KiB. */
bool rs_print_format_is_safe(struct tep_event *format, const unsigned char *sample);

#endif
