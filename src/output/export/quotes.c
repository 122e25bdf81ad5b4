/* SPDX-License-Identifier: MIT */
#include "output/export/quotes.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "object/safe_open.h"
#include "perfdata/header.h"

enum {
    MOST_QUOTES = 2000,
    LONGEST_QUOTE = 200,
    LARGEST_FILE = 16 * RS_MIB
};

struct line {
    uint32_t file, number;
    double samples; /* of the stacks that pass through it */
};

static int compare_samples(const void *a, const void *b)
{
    return RS_COMPARE(((const struct line *)b)->samples, ((const struct line *)a)->samples);
}

static int compare_places(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    return a->file != b->file ? RS_COMPARE(a->file, b->file) : RS_COMPARE(a->number, b->number);
}

/* Fills `lines`, which has room for every site, with the hottest in order of place. Their count, or -1. */
static ssize_t choose_lines(const struct rs_profile *profile, const struct rs_sites *sites,
                            const struct rs_key_tree *tree, struct line *lines)
{
    double *totals = rs_array_new(tree->nodes.count, sizeof *totals);
    if (!totals)
        return -1;
    for (size_t row = 0; row < profile->rows.count; row++)
        if (tree->row_nodes.items[row] != RS_NONE)
            totals[tree->row_nodes.items[row]] += rs_row_weight(profile, row);
    for (size_t node = tree->nodes.count; node-- > 0;) {
        if (tree->nodes.items[node].parent != RS_NONE)
            totals[tree->nodes.items[node].parent] += totals[node];
        lines[tree->nodes.items[node].key].samples += totals[node];
    }
    free(totals);

    size_t count = 0;
    for (size_t i = 0; i < sites->sites.count; i++) {
        const struct rs_site *site = &sites->sites.items[i];
        if (site->file != RS_NONE && site->line)
            lines[count++] = (struct line){site->file, site->line, lines[i].samples};
    }
    qsort(lines, count, sizeof *lines, compare_samples);
    count = RS_MIN(count, MOST_QUOTES);
    qsort(lines, count, sizeof *lines, compare_places);
    return (ssize_t)count;
}

/* A file that was edited after the recording began may have other text on these lines. */
static bool load_unchanged(const struct rs_export *job, const char *path, struct rs_buffer *text)
{
    struct stat status;
    int64_t recorded = job->summary.date ? (int64_t)(job->summary.date / RS_SECOND) : job->profile->header->modified;
    int fd = *path == '/' && recorded ? rs_safe_open(-1, path, 0, NULL) : -1;
    bool unchanged = fd >= 0 && fstat(fd, &status) == 0 && status.st_mtime <= recorded;
    if (fd >= 0 && !unchanged)
        rs_export_warn(job, "%s is newer than the recording, so the page does not quote it", path);
    bool loaded = unchanged && rs_file_read_all(fd, LARGEST_FILE, text, NULL) >= 0;
    rs_file_close(&fd);
    return loaded && text->size;
}

static void put_quote(struct rs_json *json, const struct line *line, const char *start, const char *end)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    char place[32];
    snprintf(place, sizeof place, "%u:%u", line->file, line->number);
    rs_json_bytes(json, place, start, (size_t)RS_MIN(end - start, LONGEST_QUOTE));
}

static void quote_file(const struct rs_buffer *text, const struct line *lines, size_t count, struct rs_json *json)
{
    const char *at = text->data, *end = text->data + text->size;
    for (uint32_t number = 1; count && at < end; number++) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        if (lines->number == number)
            put_quote(json, lines, at, newline ? newline : end);
        for (; count && lines->number == number; count--)
            lines++;
        at = newline ? newline + 1 : end;
    }
}

bool rs_quotes_json(const struct rs_export *job, const struct rs_sites *sites, const struct rs_key_tree *tree,
                    struct rs_json *json, const char *key)
{
    struct line *lines = rs_array_new(sites->sites.count, sizeof *lines);
    ssize_t count = lines ? choose_lines(job->profile, sites, tree, lines) : -1;
    rs_json_object(json, key);
    for (ssize_t first = 0, last = 0; first < count; first = last) {
        while (last < count && lines[last].file == lines[first].file)
            last++;
        struct rs_buffer text = {0};
        if (load_unchanged(job, sites->files.strings.items[lines[first].file], &text))
            quote_file(&text, lines + first, (size_t)(last - first), json);
        rs_buffer_free(&text);
    }
    rs_json_close(json);
    free(lines);
    return count >= 0;
}
