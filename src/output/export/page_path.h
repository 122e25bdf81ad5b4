/* SPDX-License-Identifier: MIT */
#ifndef RS_OUTPUT_EXPORT_PAGE_PATH_H
#define RS_OUTPUT_EXPORT_PAGE_PATH_H

#include "output/export/summary.h"

/* Adds the member "path" that page/path.js reads, if the profile has one. False when out of memory. Any thread. */
bool rs_page_path_json(const struct rs_profile *profile, const struct rs_summary *summary, struct rs_json *json);

#endif
