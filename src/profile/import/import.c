/* SPDX-License-Identifier: MIT */
/* Telling the formats apart, and the life of an import. */
#include "profile/import/formats.h"

static int next_batch(struct rs_source *source RS_UNUSED, struct rs_item_batch **batch RS_UNUSED,
                      struct rs_error *error RS_UNUSED)
{
    return 0;
}

static void close_import(struct rs_source *source)
{
    struct rs_import *import = RS_CONTAINER_OF(source, struct rs_import, source);
    rs_header_free(&import->header);
    rs_string_table_free(&import->strings);
    rs_vector_free(&import->events);
    rs_vector_free(&import->threads);
    rs_index_free(&import->thread_index);
    rs_vector_free(&import->modules);
    rs_vector_free(&import->functions);
    rs_vector_free(&import->frames);
    rs_vector_free(&import->locations);
    rs_stack_tree_free(&import->tree);
    rs_row_table_free(&import->table);
    rs_label_sets_free(&import->labels);
    free(import);
}

struct rs_source *rs_import_source(struct rs_import *import)
{
    return &import->source;
}

static int parse(struct rs_import *import, struct rs_unpacked *bytes, bool is_folded, struct rs_error *error)
{
    import->origin = (struct rs_origin){.is_folded = is_folded, .count_event = RS_NONE};
    if (!(import->name = rs_header_text(&import->header, bytes->name)))
        return rs_fail_memory(error);
    int result = (is_folded ? rs_import_folded : rs_import_pprof)(import, bytes, error);
    rs_row_table_seal(&import->table);
    rs_index_free(&import->tree.index);
    /* Outputs tell threads apart by their ids, and then by these. */
    for (uint32_t i = 0; i < import->threads.count; i++) {
        struct rs_profile_thread *thread = &import->threads.items[i];
        thread->generation = thread->tid < 0 ? i : 0;
        thread->process_generation = thread->pid < 0 ? i : 0;
    }
    return result;
}

static int recognize_and_parse(struct rs_import **made, struct rs_unpacked *bytes,
                               const struct rs_file_source_settings *settings, struct rs_error *error)
{
    static const struct rs_source_ops ops = {.next = next_batch, .close = close_import};
    int result = rs_unpacked_fill(bytes, RS_IMPORT_FIRST_LOOK, error);
    if (result < 0 || (result = rs_unpacked_decode(bytes, error)) < 0 || !bytes->held.size)
        return result;
    bool is_pprof = rs_looks_like_pprof(bytes);
    if (!is_pprof && !rs_looks_folded(bytes))
        return 0;
    if (!settings->takes_profiles)
        return rs_fail(
            error, EBADMSG,
            "%s is not a perf.data recording: it holds %s, which only report, view, export, diff and info read",
            bytes->name, is_pprof ? "a pprof profile" : "folded stacks");
    struct rs_import *import = calloc(1, sizeof *import);
    if (!import)
        return rs_fail_memory(error);
    import->source = (struct rs_source){&ops, &import->header, &import->tally};
    import->warn = settings->warn;
    import->context = settings->context;
    if ((result = parse(import, bytes, !is_pprof, error)) < 0) {
        close_import(&import->source);
        return result;
    }
    *made = import;
    return 1;
}

int rs_import_read(struct rs_import **import, struct rs_input *input, const struct rs_file_source_settings *settings,
                   struct rs_error *error)
{
    const char *path = settings->path;
    struct rs_unpacked bytes = {input, !path ? "the input" : strcmp(path, "-") == 0 ? "standard input" : path};
    int result = recognize_and_parse(import, &bytes, settings, error);
    rs_unpacked_free(&bytes);
    return result;
}
