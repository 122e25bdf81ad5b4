/* SPDX-License-Identifier: MIT */
/*
 * symbolize FILE [SYMFS] < ADDRESSES: for each of the file's own addresses, a line of tab-separated fields: the name
 * as shown, then the raw name, file and line of each frame, innermost first. The last line is the file's problem.
 * It lets tests compare every address of a program with another symbolizer.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "symbol/symbolizer.h"

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static void print_frame(const struct rs_source_frame *frame)
{
    printf("\t%s\t%s\t%" PRIu32, or_empty(frame->raw_name), or_empty(frame->file), frame->line);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    struct rs_error error;
    struct rs_placement placement;
    struct rs_mapping_facts facts = {.executable = true, .length = UINT32_MAX, .path = argv[1]};
    struct rs_objects *objects = rs_objects_new(&(struct rs_objects_options){.symfs = argv[2]}, &error);
    struct rs_symbolizer *symbolizer = objects ? rs_symbolizer_new(objects, &error) : NULL;
    if (!symbolizer || rs_objects_for_mapping(objects, &facts, &placement, &error) < 0) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    for (char line[64]; fgets(line, sizeof line, stdin);) {
        struct rs_symbol symbol = {0};
        uint64_t offset;
        if (rs_object_offset_of(placement.object, strtoull(line, NULL, 16), &offset) &&
            rs_symbolize(symbolizer, placement.object, 0, offset, RS_SYMBOLIZE_INLINE, &symbol) < 0)
            return 1;
        printf("%s", or_empty(symbol.function.name));
        for (uint32_t i = 0; i < symbol.inline_count; i++)
            print_frame(&symbol.inlines[i]);
        print_frame(&symbol.function);
        printf("\n");
    }
    printf("%s\n", or_empty(rs_symbolizer_problem(symbolizer, placement.object)));
    rs_symbolizer_free(symbolizer);
    rs_objects_free(objects);
    return 0;
}
