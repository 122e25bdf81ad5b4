/* SPDX-License-Identifier: MIT */
/* Gives the lines their text, and adds the lines around them. */
#include "output/annotate/annotation.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "object/safe_open.h"
#include "perfdata/header.h"

#define CONTEXT_LINES 3
#define LARGEST_FILE (64 * RS_MIB)
#define LONGEST_LINE 1000

typedef RS_VECTOR(struct rs_annotated_line) line_list;

static uint64_t changed_at(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * RS_SECOND + (uint64_t)status->st_mtim.tv_nsec;
}

/* The build is no newer than the recording, nor than the file that has its path now. */
static uint64_t latest_build_time(const struct rs_annotation *annotation)
{
    const struct rs_header *header = annotation->profile->header;
    const char *binary = annotation->profile->modules.items[annotation->function->module].path;
    uint64_t latest = header->clock.wall_time ? header->clock.wall_time
                      : header->modified      ? ((uint64_t)header->modified + 1) * RS_SECOND
                                              : UINT64_MAX;
    struct stat status;
    return binary[0] == '/' && stat(binary, &status) == 0 ? RS_MIN(latest, changed_at(&status)) : latest;
}

/* Under a folder, the longest ending of the path that is there. */
static int open_source(const char *path, const char *folder)
{
    for (const char *ending = path; folder && ending; ending = strchr(ending + 1, '/')) {
        char moved[PATH_MAX];
        snprintf(moved, sizeof moved, "%s/%s", folder, ending);
        int fd = rs_safe_open(-1, moved, 0, NULL);
        if (fd >= 0 || !*ending)
            return fd;
    }
    return rs_safe_open(-1, path, 0, NULL);
}

static bool load(struct rs_annotation *annotation, const char *path, struct rs_buffer *text)
{
    struct stat status;
    int fd = open_source(path, annotation->options.source_folder);
    const char *problem = NULL;
    if (fd < 0 || fstat(fd, &status) < 0 || rs_file_read_all(fd, LARGEST_FILE, text, NULL) < 0)
        problem = path[0] == '<' ? "is no file" : "cannot be read; pass --source-dir with the folder that has it";
    else if (!annotation->options.trusts_source && changed_at(&status) > latest_build_time(annotation))
        problem = "is newer than the build, so its lines may have moved; --trust-source shows it all the same";
    if (problem)
        rs_annotation_note(annotation, rs_annotation_format(annotation, "%s %s", path, problem));
    rs_file_close(&fd);
    return !problem;
}

/* The count of `sampled` that it has added to `out`. */
static size_t quote(struct rs_annotation *annotation, const char *at, const char *end,
                    const struct rs_annotated_line *sampled, size_t count, line_list *out)
{
    size_t next = 0;
    for (uint32_t number = 1; at < end && number <= (uint64_t)sampled[count - 1].number + CONTEXT_LINES; number++) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        size_t length = (size_t)((newline ? newline : end) - at);
        bool is_near = (next < count && sampled[next].number - number <= CONTEXT_LINES) ||
                       (next && (annotation->options.all || number - sampled[next - 1].number <= CONTEXT_LINES));
        if (is_near) {
            struct rs_annotated_line line = {sampled->file, number};
            if (next < count && sampled[next].number == number)
                line = sampled[next++];
            length -= length && at[length - 1] == '\r';
            line.text = rs_annotation_format(annotation, "%.*s", (int)RS_MIN(length, LONGEST_LINE), at);
            annotation->failed |= !rs_vector_push(out, line);
        }
        at = newline ? newline + 1 : end;
    }
    return next;
}

static void quote_file(struct rs_annotation *annotation, const struct rs_annotated_line *sampled, size_t count,
                       line_list *out)
{
    struct rs_buffer text = {0};
    size_t before = out->count;
    bool is_loaded = sampled->file && load(annotation, sampled->file, &text);
    const char *start = rs_buffer_string(&text);
    if (is_loaded && quote(annotation, start, start + text.size, sampled, count, out) < count) {
        rs_annotation_note(annotation, rs_annotation_format(annotation, "%s is too short to be the file that was built",
                                                            sampled->file));
        out->count = before;
        is_loaded = false;
    }
    for (size_t i = 0; !is_loaded && i < count; i++)
        annotation->failed |= !rs_vector_push(out, sampled[i]);
    rs_buffer_free(&text);
}

void rs_annotation_quote_source(struct rs_annotation *annotation)
{
    const struct rs_annotated_line *lines = annotation->lines.items;
    if (annotation->lines.count && !lines->file)
        rs_annotation_note(annotation, "No source lines are known; build with -g, or install the debug package");
    line_list quoted = {0};
    for (size_t first = 0, end = 0; first < annotation->lines.count; first = end) {
        while (end < annotation->lines.count && lines[end].file == lines[first].file)
            end++;
        quote_file(annotation, lines + first, end - first, &quoted);
    }
    rs_vector_free(&annotation->lines);
    rs_vector_move(&annotation->lines, &quoted);
}
