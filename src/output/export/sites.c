/* SPDX-License-Identifier: MIT */
#include "output/export/sites.h"

#include "base/hash.h"
#include "output/export/writer.h"

static uint32_t add_function(struct rs_sites *sites, struct rs_site_function function)
{
    uint64_t hash =
        rs_hash_bytes(function.name, strlen(function.name), (uint64_t)function.module << 32 | function.file);
    struct rs_probe probe = rs_index_probe(&sites->function_index, hash);
    for (uint32_t id; (id = rs_index_next(&sites->function_index, &probe)) != RS_NONE;) {
        const struct rs_site_function *known = &sites->functions.items[id];
        if (known->module == function.module && known->file == function.file &&
            known->is_thread == function.is_thread && !strcmp(known->name, function.name))
            return id;
    }
    size_t id = sites->functions.count;
    bool ok = rs_vector_push(&sites->functions, function) && rs_index_add(&sites->function_index, hash, id);
    return ok ? (uint32_t)id : RS_NONE;
}

static uint32_t add_site(struct rs_sites *sites, struct rs_site site)
{
    if (site.function == RS_NONE)
        return RS_NONE;
    uint64_t hash = rs_hash_bytes(&site, sizeof site, 0);
    struct rs_probe probe = rs_index_probe(&sites->site_index, hash);
    for (uint32_t id; (id = rs_index_next(&sites->site_index, &probe)) != RS_NONE;)
        if (!memcmp(&sites->sites.items[id], &site, sizeof site))
            return id;
    size_t id = sites->sites.count;
    return rs_vector_push(&sites->sites, site) && rs_index_add(&sites->site_index, hash, id) ? (uint32_t)id : RS_NONE;
}

static uint32_t add_marker(struct rs_sites *sites, const char *name, bool is_thread)
{
    struct rs_site_function function = {name, RS_NONE, RS_NONE, RS_CODE_MARKER, true, is_thread};
    return add_site(sites, (struct rs_site){add_function(sites, function), RS_NONE, 0, 0});
}

static bool add_file(struct rs_sites *sites, const char *path, uint32_t *file)
{
    *file = path ? rs_string_table_id(&sites->files, path, strlen(path)) : RS_NONE;
    return !path || *file != RS_NONE;
}

static bool add_frames(struct rs_sites *sites, const struct rs_profile *profile, uint32_t *site_of_frame)
{
    uint32_t *merged = rs_array_new(profile->functions.count, sizeof *merged);
    bool ok = merged != NULL;
    for (size_t i = 0; ok && i < profile->functions.count; i++) {
        const struct rs_profile_function *from = &profile->functions.items[i];
        uint32_t module = from->kind == RS_CODE_MARKER ? RS_NONE : from->module;
        struct rs_site_function function = {from->name, module, RS_NONE, from->kind, from->named, false};
        ok = add_file(sites, from->file, &function.file) && (merged[i] = add_function(sites, function)) != RS_NONE;
    }
    for (size_t i = 0; ok && i < profile->frames.count; i++) {
        const struct rs_profile_frame *frame = &profile->frames.items[i];
        struct rs_site site = {merged[frame->function], RS_NONE, frame->line,
                               profile->functions.items[frame->function].inlined};
        ok = add_file(sites, frame->file, &site.file) && (site_of_frame[i] = add_site(sites, site)) != RS_NONE;
    }
    free(merged);
    return ok;
}

bool rs_sites_make(struct rs_sites *sites, const struct rs_profile *profile)
{
    uint32_t *of_frame = rs_array_new(profile->frames.count, sizeof *of_frame);
    uint32_t *of_thread = rs_array_new(profile->threads.count, sizeof *of_thread);
    *sites = (struct rs_sites){.keys = {of_frame, of_thread}};
    sites->keys.blocked = add_marker(sites, rs_export_state_frame(RS_STATE_BLOCKED), false);
    sites->keys.runnable = add_marker(sites, rs_export_state_frame(RS_STATE_RUNNABLE), false);
    bool ok = of_frame && of_thread && sites->keys.blocked != RS_NONE && sites->keys.runnable != RS_NONE &&
              add_frames(sites, profile, of_frame);
    for (size_t i = 0; ok && i < profile->threads.count; i++)
        ok = (of_thread[i] = add_marker(sites, profile->threads.items[i].comm, true)) != RS_NONE;
    return ok;
}

void rs_sites_free(struct rs_sites *sites)
{
    rs_vector_free(&sites->functions);
    rs_vector_free(&sites->sites);
    rs_string_table_free(&sites->files);
    free((void *)sites->keys.of_frame);
    free((void *)sites->keys.of_thread);
    rs_index_free(&sites->function_index);
    rs_index_free(&sites->site_index);
    *sites = (struct rs_sites){0};
}
