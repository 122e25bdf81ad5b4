/* SPDX-License-Identifier: MIT */
/* Gives each inline function of the public headers a symbol, for languages that cannot read C. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define RS_INLINE RS_API
#include <ringside/ring.h>
