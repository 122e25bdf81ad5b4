/* SPDX-License-Identifier: MIT */
/* The build includes this in every file where the C library lacks the macro, as musl does. */
#ifndef RS_BASE_RETRY_H
#define RS_BASE_RETRY_H

#include <errno.h>

#define TEMP_FAILURE_RETRY(call)                                                                                       \
    ({                                                                                                                 \
        long retried;                                                                                                  \
        do                                                                                                             \
            retried = (long)(call);                                                                                    \
        while (retried == -1 && errno == EINTR);                                                                       \
        retried;                                                                                                       \
    })

#endif
