/* SPDX-License-Identifier: MIT */
#include "output/common/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "profile/profile.h"

/* Digits are built backwards from the middle of a scratch array, so that a copy of fixed length can move them. */
enum {
    LONGEST = 32
};

static char *decimal_before(char *end, uint64_t value)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
                                "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
                                "8081828384858687888990919293949596979899";
    for (; value >= 100; value /= 100)
        memcpy(end -= 2, &pairs[value % 100 * 2], 2);
    memcpy(end - 2, &pairs[value * 2], 2);
    return end - 1 - (value >= 10);
}

static inline void put_aligned(struct rs_buffer *out, const char *start, const char *end, int width, char fill)
{
    size_t length = (size_t)(end - start), total = RS_MAX(length, (size_t)abs(width));
    char *room = rs_buffer_room(out, total + LONGEST);
    if (!room)
        return;
    if (RS_LIKELY(total <= LONGEST))
        memset(room, fill, LONGEST);
    else
        memset(room, fill, total);
    if (width >= 0)
        memcpy(room + total - length, start, LONGEST);
    else
        memcpy(room, start, length);
    out->size += total;
}

void rs_put_unsigned(struct rs_buffer *out, uint64_t value, int width)
{
    char scratch[2 * LONGEST] = "", *end = scratch + LONGEST;
    put_aligned(out, decimal_before(end, value), end, width, ' ');
}

void rs_put_signed(struct rs_buffer *out, int64_t value, int width)
{
    char scratch[2 * LONGEST] = "", *end = scratch + LONGEST;
    char *start = decimal_before(end, value < 0 ? -(uint64_t)value : (uint64_t)value);
    if (value < 0)
        *--start = '-';
    put_aligned(out, start, end, width, ' ');
}

void rs_put_hex(struct rs_buffer *out, uint64_t value, int width)
{
    char scratch[2 * LONGEST] = "", *end = scratch + LONGEST, *start = end;
    do
        *--start = "0123456789abcdef"[value & 15];
    while (value >>= 4);
    put_aligned(out, start, end, width, ' ');
}

void rs_put_zero_padded(struct rs_buffer *out, uint64_t value, unsigned digits)
{
    char scratch[2 * LONGEST] = "", *end = scratch + LONGEST;
    put_aligned(out, decimal_before(end, value), end, (int)digits, '0');
}

void rs_put_padding(struct rs_buffer *out, size_t start, int width)
{
    size_t length = out->size - start, total = (size_t)abs(width);
    if (length >= total)
        return;
    rs_buffer_fill(out, ' ', total - length);
    if (width > 0 && !out->failed) {
        memmove(out->data + start + total - length, out->data + start, length);
        memset(out->data + start, ' ', total - length);
    }
}

void rs_put_fixed(struct rs_buffer *out, uint64_t units, unsigned decimals, int width)
{
    uint64_t scale = 1;
    for (unsigned i = 0; i < decimals; i++)
        scale *= 10;
    size_t start = out->size;
    rs_put_unsigned(out, units / scale, 0);
    if (decimals) {
        rs_buffer_char(out, '.');
        rs_put_zero_padded(out, units % scale, decimals);
    }
    rs_put_padding(out, start, width);
}

static uint64_t rounded_share(uint64_t part, uint64_t whole, double scale)
{
    double share = whole ? scale * (double)part / (double)whole : 0;
    return (uint64_t)RS_MIN(share + 0.5, 1e18);
}

/* Rounds as printf's "%.2f" does, ties to even, so that the last digit is the one that perf shows. */
static uint64_t percent_in_hundredths(uint64_t part, uint64_t whole)
{
    double percent = whole ? 100 * (double)part / (double)whole : 0;
    long double exact = 100 * (long double)RS_MIN(percent, 1e16);
    uint64_t below = (uint64_t)exact;
    long double rest = exact - (long double)below;
    return below + (below % 2 ? rest >= 0.5L : rest > 0.5L);
}

void rs_put_percent(struct rs_buffer *out, uint64_t part, uint64_t whole, int width)
{
    size_t start = out->size;
    rs_put_fixed(out, percent_in_hundredths(part, whole), 2, 0);
    rs_buffer_char(out, '%');
    rs_put_padding(out, start, width);
}

struct rs_quantity rs_count_text(uint64_t count)
{
    char scratch[LONGEST], *end = scratch + LONGEST;
    struct rs_quantity result = {""};
    char *at = result.text;
    for (const char *digit = decimal_before(end, count); digit < end;) {
        *at++ = *digit++;
        if (digit < end && (end - digit) % 3 == 0)
            *at++ = ',';
    }
    return result;
}

/* Three significant digits of value / unit. */
static struct rs_quantity scaled(uint64_t value, uint64_t unit, const char *name)
{
    struct rs_quantity result;
    uint64_t hundredths = rounded_share(value, unit, 100), tenths = rounded_share(value, unit, 10);
    if (unit == 1 || tenths >= 1000)
        snprintf(result.text, sizeof result.text, "%" PRIu64 " %s", rounded_share(value, unit, 1), name);
    else if (hundredths >= 1000)
        snprintf(result.text, sizeof result.text, "%u.%u %s", (unsigned)tenths / 10, (unsigned)tenths % 10, name);
    else
        snprintf(result.text, sizeof result.text, "%u.%02u %s", (unsigned)hundredths / 100, (unsigned)hundredths % 100,
                 name);
    return result;
}

struct rs_quantity rs_duration_text(uint64_t nanoseconds)
{
    if (nanoseconds >= RS_SECOND - RS_MILLISECOND / 2)
        return scaled(nanoseconds, RS_SECOND, "s");
    if (nanoseconds >= RS_MILLISECOND - RS_MICROSECOND / 2)
        return scaled(nanoseconds, RS_MILLISECOND, "ms");
    return nanoseconds >= RS_MICROSECOND ? scaled(nanoseconds, RS_MICROSECOND, "us") : scaled(nanoseconds, 1, "ns");
}

struct rs_quantity rs_size_text(uint64_t bytes)
{
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t step = 0;
    while (step + 1 < RS_COUNT_OF(names) && bytes >> (10 * (step + 1)))
        step++;
    return scaled(bytes, UINT64_C(1) << (10 * step), names[step]);
}

struct rs_quantity rs_share_text(uint64_t part, uint64_t whole)
{
    uint64_t tenths = rounded_share(part, whole, 1000);
    if (!part || !whole)
        return (struct rs_quantity){"0%"};
    if (part == whole)
        return (struct rs_quantity){"100%"};
    if (!tenths)
        return (struct rs_quantity){"<0.1%"};
    if (tenths == 1000 && part < whole)
        return (struct rs_quantity){">99.9%"};
    struct rs_quantity result;
    snprintf(result.text, sizeof result.text, "%" PRIu64 ".%u%%", tenths / 10, (unsigned)(tenths % 10));
    return result;
}

struct rs_quantity rs_period_text(const struct rs_profile_event *event, uint64_t period)
{
    return (event->period_is_time ? rs_duration_text : event->period_is_bytes ? rs_size_text : rs_count_text)(period);
}
