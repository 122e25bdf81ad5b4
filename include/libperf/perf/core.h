/* SPDX-License-Identifier: MIT */
/*
 * ringside's replacement for Linux's libperf.
 *
 * Reference counts are atomic. Otherwise an object belongs to one thread at a time, and an evlist's evsels go with it;
 * different rings may be read on different threads.
 */
#ifndef RS_LIBPERF_CORE_H
#define RS_LIBPERF_CORE_H

#include <stdarg.h>

#ifndef LIBPERF_API
#define LIBPERF_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
#define LIBPERF_BEGIN_DECLS extern "C" {
#define LIBPERF_END_DECLS }
#else
#define LIBPERF_BEGIN_DECLS
#define LIBPERF_END_DECLS
#endif

LIBPERF_BEGIN_DECLS

enum libperf_print_level {
    LIBPERF_ERR,
    LIBPERF_WARN,
    LIBPERF_INFO,
    LIBPERF_DEBUG,
    LIBPERF_DEBUG2,
    LIBPERF_DEBUG3,
};

typedef int (*libperf_print_fn_t)(enum libperf_print_level level, const char *format, va_list arguments);

/*
 * Sets the logger of the whole process, or with NULL none; call it before starting threads. When an open or a map
 * fails, the logger gets the cause and the fix at LIBPERF_DEBUG.
 */
LIBPERF_API void libperf_init(libperf_print_fn_t logger);

LIBPERF_END_DECLS

#endif
