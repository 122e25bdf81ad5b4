/* SPDX-License-Identifier: MIT */
#include "eventname/pmu.h"

#include <fnmatch.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"

#define DIGITS "0123456789"
#define UNCORE "uncore_"

static size_t stem_length(const char *name)
{
    const char *last = strrchr(name, '_');
    if (!last || !last[1])
        return strlen(name);
    size_t length = strlen(last + 1);
    /* Arm's system PMUs are numbered by their address. */
    bool numbered = strspn(last + 1, DIGITS) == length || (length > 4 && strspn(last + 1, DIGITS "abcdef") == length);
    return numbered ? (size_t)(last - name) : strlen(name);
}

/* A file that is absent gives "". Any other failure must not pass for that: it would change what is counted. */
static int read_optional(char *text, size_t size, const char *folder, const char *file, struct rs_error *error)
{
    ssize_t length = rs_file_read_text(text, size, "%s/%s", folder, file);
    if (length < 0)
        *text = '\0';
    if (length < 0 && length != -ENOENT && length != -ENOTDIR)
        return rs_fail(error, (int)-length, "cannot read %s/%s: %s", folder, file, strerror((int)-length));
    return length >= 0;
}

static int add_pmu(struct rs_pmus *pmus, const char *name, struct rs_error *error)
{
    char path[PATH_MAX], text[4096];
    snprintf(path, sizeof path, "%s/bus/event_source/devices/%s", pmus->sysfs, name);
    int found = read_optional(text, sizeof text, path, "type", error);
    if (found <= 0 || !*text || text[strspn(text, DIGITS)])
        return RS_MIN(found, 0);
    struct rs_pmu pmu = {.name = name, .type = (uint32_t)strtoul(text, NULL, 10)};

    found = read_optional(text, sizeof text, path, "cpus", error);
    /* A kind of core whose CPUs are all switched off counts nothing. */
    pmu.is_core = *text || strcmp(name, "cpu") == 0;
    if (found == 0) {
        found = read_optional(text, sizeof text, path, "cpumask", error);
        /* These have a CPU mask, and still follow tasks. */
        pmu.machine_wide = *text && !pmu.is_core && strncmp(name, "arm_spe", 7) != 0 && strncmp(name, "ibs_", 4) != 0;
    }
    if (found < 0)
        return found;

    pmu.path = rs_arena_string(&pmus->arena, path, strlen(path));
    pmu.stem = pmu.is_core ? name : rs_arena_string(&pmus->arena, name, stem_length(name));
    pmu.cpus = *text ? rs_arena_string(&pmus->arena, text, strlen(text)) : NULL;
    if (!pmu.path || !pmu.stem || (*text && !pmu.cpus) || !rs_vector_push(&pmus->all, pmu))
        return rs_fail_memory(error);
    pmus->core_count += pmu.is_core;
    return 0;
}

int rs_pmus_load(struct rs_pmus *pmus, struct rs_error *error)
{
    if (pmus->loaded)
        return 0;
    rs_folder_names names = {0};
    int result = rs_folder_list(&pmus->arena, &names, error, "%s/bus/event_source/devices", pmus->sysfs);
    for (size_t i = 0; i < names.count && result == 0; i++)
        result = add_pmu(pmus, names.items[i], error);
    rs_vector_free(&names);
    pmus->loaded = result == 0;
    if (result < 0)
        pmus->all.count = pmus->core_count = 0;
    return result;
}

void rs_pmus_free(struct rs_pmus *pmus)
{
    for (size_t i = 0; i < pmus->all.count; i++) {
        rs_vector_free(&pmus->all.items[i].formats);
        rs_vector_free(&pmus->all.items[i].events);
    }
    rs_vector_free(&pmus->all);
    rs_arena_free(&pmus->arena);
}

struct rs_pmu *rs_pmus_named(const struct rs_pmus *pmus, const char *name)
{
    for (size_t i = 0; i < pmus->all.count; i++) {
        if (strcmp(pmus->all.items[i].name, name) == 0)
            return &pmus->all.items[i];
    }
    return NULL;
}

struct rs_pmu *rs_pmus_of_type(const struct rs_pmus *pmus, uint32_t type)
{
    for (size_t i = 0; i < pmus->all.count; i++) {
        if (pmus->all.items[i].type == type)
            return &pmus->all.items[i];
    }
    return NULL;
}

bool rs_pmu_matches(const struct rs_pmu *pmu, const char *pattern)
{
    size_t prefix = strncmp(pmu->stem, UNCORE, strlen(UNCORE)) == 0 ? strlen(UNCORE) : 0;
    return fnmatch(pattern, pmu->name, 0) == 0 || fnmatch(pattern, pmu->name + prefix, 0) == 0 ||
           strcmp(pattern, pmu->stem) == 0 || strcmp(pattern, pmu->stem + prefix) == 0;
}

/* NAME.scale and its like describe the event NAME. */
static bool describes_another(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return suffix && (strcmp(suffix, ".scale") == 0 || strcmp(suffix, ".unit") == 0 ||
                      strcmp(suffix, ".per-pkg") == 0 || strcmp(suffix, ".snapshot") == 0);
}

int rs_pmu_load_details(struct rs_pmus *pmus, struct rs_pmu *pmu, struct rs_error *error)
{
    if (pmu->has_details)
        return 0;
    pmu->formats.count = pmu->events.count = 0;
    int result = rs_folder_list(&pmus->arena, &pmu->formats, error, "%s/format", pmu->path);
    if (result == 0)
        result = rs_folder_list(&pmus->arena, &pmu->events, error, "%s/events", pmu->path);
    size_t kept = 0;
    for (size_t i = 0; i < pmu->events.count; i++) {
        if (!describes_another(pmu->events.items[i]))
            pmu->events.items[kept++] = pmu->events.items[i];
    }
    pmu->events.count = kept;
    pmu->has_details = result == 0;
    return result;
}

bool rs_pmu_has_format(const struct rs_pmu *pmu, const char *name)
{
    for (size_t i = 0; i < pmu->formats.count; i++) {
        if (strcmp(pmu->formats.items[i], name) == 0)
            return true;
    }
    return false;
}

const char *rs_pmu_find_event(const struct rs_pmu *pmu, const char *name)
{
    for (size_t i = 0; i < pmu->events.count; i++) {
        if (strcasecmp(pmu->events.items[i], name) == 0)
            return pmu->events.items[i];
    }
    return NULL;
}

static bool take_bit(const char **text, unsigned *bit)
{
    size_t digits = strspn(*text, DIGITS);
    if (digits < 1 || digits > 2)
        return false;
    *bit = (unsigned)strtoul(*text, NULL, 10);
    *text += digits;
    return *bit < 64;
}

/* "config1:0-7,32" */
static bool parse_format(const char *text, struct rs_pmu_format *format)
{
    *format = (struct rs_pmu_format){0};
    if (strncmp(text, "config", 6) != 0)
        return false;
    text += 6;
    if (*text != ':' && (!take_bit(&text, &format->word) || format->word >= RS_CONFIG_WORDS || *text != ':'))
        return false;
    do {
        unsigned low, high;
        text++;
        if (!take_bit(&text, &low))
            return false;
        high = low;
        if (*text == '-') {
            text++;
            if (!take_bit(&text, &high) || high < low)
                return false;
        }
        format->mask |= UINT64_MAX >> (63 - high) & UINT64_MAX << low;
    } while (*text == ',');
    return !*text;
}

int rs_pmu_read_format(const struct rs_pmu *pmu, const char *name, struct rs_pmu_format *format, struct rs_error *error)
{
    char file[NAME_MAX + 16], text[256];
    snprintf(file, sizeof file, "format/%s", name);
    int result = read_optional(text, sizeof text, pmu->path, file, error);
    if (result >= 0 && !parse_format(text, format))
        return rs_fail(error, EPROTO, "%s/%s holds '%s', which is no list of bits", pmu->path, file, text);
    return RS_MIN(result, 0);
}

/* sysfs writes a decimal point, whatever the program's locale does. */
static int parse_scale(const char *text, double *scale, struct rs_error *error)
{
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    if (!plain)
        return rs_fail_memory(error);
    char *end;
    *scale = strtod_l(text, &end, plain);
    freelocale(plain);
    return *end || !isfinite(*scale) || *scale <= 0 ? rs_fail(error, EPROTO, "'%s' in sysfs is no scale", text) : 0;
}

static int read_event_file(const struct rs_pmu *pmu, const char *name, const char *suffix, char *text, size_t size,
                           struct rs_error *error)
{
    char file[NAME_MAX + 32];
    snprintf(file, sizeof file, "events/%s%s", name, suffix);
    return read_optional(text, size, pmu->path, file, error);
}

int rs_pmu_read_event(const struct rs_pmu *pmu, const char *name, struct rs_pmu_event *event, struct rs_error *error)
{
    char text[128];
    event->scale = 1;
    int result = read_event_file(pmu, name, "", event->terms, sizeof event->terms, error);
    if (result >= 0 && !*event->terms)
        return rs_fail(error, EPROTO, "%s/events/%s is empty", pmu->path, name);
    if (result >= 0)
        result = read_event_file(pmu, name, ".unit", event->unit, sizeof event->unit, error);
    if (result >= 0)
        result = read_event_file(pmu, name, ".snapshot", text, sizeof text, error);
    event->snapshot = result > 0;
    if (result >= 0)
        result = read_event_file(pmu, name, ".scale", text, sizeof text, error);
    return result > 0 ? parse_scale(text, &event->scale, error) : result;
}
