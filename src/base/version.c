/* SPDX-License-Identifier: MIT */
#include <ringside/version.h>

const char *rs_version(void)
{
    return RS_VERSION;
}
