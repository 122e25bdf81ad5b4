/* SPDX-License-Identifier: MIT */
#include "flight/surroundings.h"

#include <stdio.h>

void rs_flight_warn(const struct rs_surroundings *around, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (around->warn)
        around->warn(around->warn_context, message);
}
