/* SPDX-License-Identifier: MIT */
/* Which release a program was built against, and which it runs with. */
#ifndef RINGSIDE_VERSION_H
#define RINGSIDE_VERSION_H

#include <ringside/error.h>

#define RS_VERSION_MAJOR 0
#define RS_VERSION_MINOR 2
#define RS_VERSION_PATCH 0

/* For #if. */
#define RS_VERSION_AT_LEAST(major, minor)                                                                              \
    (RS_VERSION_MAJOR > (major) || (RS_VERSION_MAJOR == (major) && RS_VERSION_MINOR >= (minor)))

RS_BEGIN_DECLS

/* The release of the library that is loaded, as "0.2.0". The text is static. Any thread. */
RS_API const char *rs_version(void);

RS_END_DECLS

#endif
