/* SPDX-License-Identifier: MIT */
/* The parts of a Firefox profile that describe the recording as a whole. Any thread, each with its own buffer. */
#ifndef RS_OUTPUT_EXPORT_FIREFOX_META_H
#define RS_OUTPUT_EXPORT_FIREFOX_META_H

#include "output/export/writer.h"

/* Each has two subcategories: 0, and 1 for inline frames. */
enum rs_firefox_category {
    RS_FIREFOX_OTHER,
    RS_FIREFOX_PROGRAM,
    RS_FIREFOX_LIBRARY,
    RS_FIREFOX_KERNEL,
    RS_FIREFOX_JIT,
    RS_FIREFOX_BLOCKED,
    RS_FIREFOX_RUNNABLE,
};

/* Times are milliseconds, written to the nanosecond. */
#define RS_FIREFOX_TIME_DECIMALS 6

/* Writes "meta", with the marker types Wait and Recording; and "libs", at the indexes of the profile's modules. */
void rs_firefox_describe(const struct rs_export *job, struct rs_json *json);

#endif
