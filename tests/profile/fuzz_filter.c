/* SPDX-License-Identifier: MIT */
/* Any text as each filter, as each kind of quantity, and as the note of a merged recording's parts. */
#include <stdlib.h>

#include "base/parse.h"
#include "pipeline/filter.h"
#include "pipeline/patterns.h"
#include "profile/parts.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_filter(struct rs_filter_options options, uint64_t last_time)
{
    struct rs_error error = {0};
    struct rs_filter *filter = rs_filter_new(&options, 1, last_time, &error);
    if (!filter && !error.message[0])
        abort();
    uint64_t start = 0, end = last_time;
    if (filter && rs_filter_clip_time(filter, &start, &end) &&
        (start >= end || !rs_filter_keeps_time(filter, start) || !rs_filter_keeps_time(filter, end - 1)))
        abort();
    rs_filter_free(filter);
}

/* The C library takes for ever over long expressions, counted repeats and references to a group. */
static void try_patterns(const char *text)
{
    if (strlen(text) > 16 || strpbrk(text, "{123456789"))
        return;
    struct rs_patterns patterns = {0};
    struct rs_error error = {0};
    if (rs_patterns_parse(&patterns, text, &error) < 0 ? !error.message[0]
                                                       : !rs_patterns_match(&patterns, patterns.list.items->text))
        abort();
    rs_patterns_free(&patterns);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup(size ? (const char *)data : "", size);
    if (!text)
        return 0;
    /* No file of this machine is to be read. */
    if (!strstr(text, "file://"))
        try_filter((struct rs_filter_options){.symbols = text}, 1);
    try_patterns(text);
    try_filter((struct rs_filter_options){.pids = text}, 1);
    try_filter((struct rs_filter_options){.time = text}, 1000);
    try_filter((struct rs_filter_options){.time = text}, UINT64_MAX);

    struct rs_error error;
    rs_parse_size(text, &(uint64_t){0}, &error);
    rs_suggestion_offer(&(struct rs_suggestion){.typed = text}, text + strlen(text) / 4);
    for (const char *note = text; rs_part_take(&note, &(struct rs_part){0});)
        continue;
    free(text);
    return 0;
}
