/* SPDX-License-Identifier: MIT */
/* The files of page/, as C strings that embed.py generates. */
#ifndef RS_OUTPUT_EXPORT_EMBEDDED_H
#define RS_OUTPUT_EXPORT_EMBEDDED_H

/* The page with its style and modules, before and after the place of its data. */
extern const char rs_embedded_page_head[], rs_embedded_page_tail[];
extern const char rs_embedded_svg_script[];

#endif
