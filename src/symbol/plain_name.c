/* SPDX-License-Identifier: MIT */
#include "symbol/plain_name.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

/* Not "@plt", nor the '@' of a script's path or of a decorator. */
static bool is_version(const char *at)
{
    bool is_default = at[1] == '@';
    const char *version = at + 1 + is_default, *end = version;
    while (isalnum((unsigned char)*end) || (*end && strchr("_.-", *end)))
        end++;
    return !*end && end > version && (is_default || (isupper((unsigned char)*version) && strpbrk(version, "_.")));
}

struct rs_plain_name rs_plain_name(const char *name)
{
    const char *at = strchrnul(name, '@');
    if (!*at || at == name || !is_version(at))
        return (struct rs_plain_name){name, (size_t)(at - name) + strlen(at)};
    /* glibc keeps this alias for old programs, and by perf's rules it wins. */
    if (strncmp(name, "cfree@", strlen("cfree@")) == 0)
        name++;
    return (struct rs_plain_name){name, (size_t)(at - name)};
}
