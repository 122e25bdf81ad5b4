/* SPDX-License-Identifier: MIT */
#ifndef RS_OUTPUT_COMMON_COLOUR_H
#define RS_OUTPUT_COMMON_COLOUR_H

#include <stdint.h>

/* The 0xRRGGBB colour that lies `percent` of the way from one to another. */
static inline uint32_t rs_colour_mix(uint32_t from, uint32_t to, unsigned percent)
{
    uint32_t mixed = 0;
    for (unsigned shift = 0; shift < 24; shift += 8)
        mixed |= (((from >> shift & 0xff) * (100 - percent) + (to >> shift & 0xff) * percent) / 100) << shift;
    return mixed;
}

#endif
