/* SPDX-License-Identifier: MIT */
/* The two pieces of process-wide state that libperf's interface demands. */
#include "libperf/libperf.h"
#include "ring/ring.h"

unsigned int page_size;
static libperf_print_fn_t current_logger;

void libperf_init(libperf_print_fn_t logger)
{
    page_size = (unsigned int)rs_page_size();
    current_logger = logger;
}

RS_PRINTF(1, 2) static void log_debug(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    current_logger(LIBPERF_DEBUG, format, arguments);
    va_end(arguments);
}

int rs_libperf_report(const struct rs_error *error)
{
    if (current_logger)
        log_debug("libperf: %s\n", error->message);
    errno = error->code;
    return -error->code;
}
