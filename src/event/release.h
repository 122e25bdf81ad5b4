/* SPDX-License-Identifier: MIT */
/* Which release of Linux brought each setting of an attribute. Any thread. */
#ifndef RS_EVENT_RELEASE_H
#define RS_EVENT_RELEASE_H

#include <ringside/record.h>

struct rs_newer_setting {
    const char *name; /* static; NULL for none */
    unsigned major, minor;
};

/* The newest setting in use that the running release lacks. Vendors port some back, so ask only after a refusal. */
struct rs_newer_setting rs_setting_newer_than_kernel(const union rs_attr *whole);

#endif
