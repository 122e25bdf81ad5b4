/* SPDX-License-Identifier: MIT */
/* Small questions about C strings. Any thread. */
#ifndef RS_BASE_TEXT_H
#define RS_BASE_TEXT_H

#include <stdbool.h>
#include <string.h>

static inline bool rs_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* These two take a list that ends with NULL. */
static inline bool rs_starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !rs_starts_with(text, *prefixes))
        prefixes++;
    return *prefixes;
}

static inline bool rs_is_one_of(const char *text, const char *const *words)
{
    while (*words && strcmp(text, *words) != 0)
        words++;
    return *words;
}

/* What follows the last slash. */
static inline const char *rs_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

#endif
