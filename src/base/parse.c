/* SPDX-License-Identifier: MIT */
#include "base/parse.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"

struct unit {
    const char *names; /* separated by spaces */
    uint64_t factor;
};

static const char *skip_space(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

int rs_parse_number(const char *text, uint64_t *value, struct rs_error *error)
{
    const char *digits = skip_space(text);
    char *end;
    errno = 0;
    uint64_t number = strtoull(digits, &end, strncasecmp(digits, "0x", 2) == 0 ? 16 : 10);
    if (!isdigit((unsigned char)*digits) || *skip_space(end))
        return rs_fail(error, EINVAL, "'%s' is not a whole number; use digits only, as in 1000", text);
    if (errno)
        return rs_fail(error, ERANGE, "'%s' is too large", text);
    *value = number;
    return 0;
}

static bool names_unit(const char *names, const char *word, size_t length)
{
    while (*names) {
        size_t name_length = strcspn(names, " ");
        if (name_length == length && strncasecmp(names, word, length) == 0)
            return true;
        names += name_length + (names[name_length] == ' ');
    }
    return false;
}

/* The first unit is the one for a bare number. strtod is no help: it follows the locale and takes "nan". */
static int parse_quantity(const char *text, const struct unit *units, const char *expected, uint64_t *value,
                          struct rs_error *error)
{
    const char *at = skip_space(text);
    long double number = 0, divisor = 1;
    bool any_digit = false, fraction = false;
    for (; isdigit((unsigned char)*at) || (*at == '.' && !fraction); at++) {
        if (*at == '.') {
            fraction = true;
        } else if (divisor < 1e30L) {
            number = number * 10 + (*at - '0');
            divisor *= fraction ? 10 : 1;
            any_digit = true;
        }
    }
    at = skip_space(at);
    size_t length = strcspn(at, " \t\r\n");
    while (length && units->names && !names_unit(units->names, at, length))
        units++;
    if (!any_digit || !units->names || *skip_space(at + length))
        return rs_fail(error, EINVAL, "'%s' is not %s", text, expected);
    number = number * units->factor / divisor + 0.5L;
    if (number >= (long double)INT64_MAX)
        return rs_fail(error, ERANGE, "'%s' is too large", text);
    *value = (uint64_t)number;
    return 0;
}

int rs_parse_duration(const char *text, uint64_t *nanoseconds, struct rs_error *error)
{
    static const struct unit units[] = {
        {"s sec secs second seconds", RS_SECOND},
        {"ns nsec nanosecond nanoseconds", 1},
        {"us usec microsecond microseconds \xc2\xb5s \xce\xbcs", RS_MICROSECOND},
        {"ms msec millisecond milliseconds", RS_MILLISECOND},
        {"m min mins minute minutes", 60 * RS_SECOND},
        {"h hr hrs hour hours", 3600 * RS_SECOND},
        {"d day days", 86400 * RS_SECOND},
        {NULL, 0},
    };
    return parse_quantity(text, units, "a duration; write it as 20ms, 1.5s or 2m", nanoseconds, error);
}

int rs_parse_size(const char *text, uint64_t *bytes, struct rs_error *error)
{
    static const struct unit units[] = {
        {"b byte bytes", 1},
        {"k kb kib", RS_KIB},
        {"m mb mib", RS_MIB},
        {"g gb gib", UINT64_C(1) << 30},
        {"t tb tib", UINT64_C(1) << 40},
        {NULL, 0},
    };
    return parse_quantity(text, units, "a size; write it as 512K, 64M or 1.5G", bytes, error);
}

int rs_parse_percent(const char *text, double *percent, struct rs_error *error)
{
    enum {
        STEPS = 1000000
    };
    static const struct unit units[] = {{"%", STEPS}, {NULL, 0}};
    uint64_t steps = 0;
    int result = parse_quantity(text, units, "a percentage; write it as 5% or 0.5%", &steps, error);
    if (result == 0)
        *percent = (double)steps / STEPS;
    return result;
}

enum {
    LONGEST_COMPARED = 96
};

/* Insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            int best = (int)(i + j);
            if (i && j) {
                best = cost[i - 1][j - 1] + (tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]));
                best = RS_MIN(best, cost[i - 1][j] + 1);
                best = RS_MIN(best, cost[i][j - 1] + 1);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = RS_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_length][b_length];
}

bool rs_suggestion_offer(struct rs_suggestion *suggestion, const char *candidate)
{
    size_t typed_length = strnlen(suggestion->typed, LONGEST_COMPARED);
    size_t length = strnlen(candidate, LONGEST_COMPARED), farthest = (typed_length + 2) / 3;
    if (RS_MAX(length, typed_length) - RS_MIN(length, typed_length) > farthest)
        return false;
    size_t distance = edit_distance(suggestion->typed, typed_length, candidate, length);
    if (distance > farthest || (suggestion->nearest && distance >= suggestion->distance))
        return false;
    suggestion->nearest = candidate;
    suggestion->distance = distance;
    return true;
}
