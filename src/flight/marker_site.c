/* SPDX-License-Identifier: MIT */
#include "flight/marker_site.h"

#include "count/marker/files.h"
#include "object/object.h"

static int choose(const struct rs_trigger *trigger, const struct rs_marker_notes *notes, struct rs_marker_sites *sites,
                  struct rs_error *error)
{
    size_t firsts = 0, others = 0;
    *sites = (struct rs_marker_sites){.others.complete = true};
    for (const struct rs_marker_site *site = notes->sites.items; site < notes->sites.items + notes->sites.count;
         site++) {
        char name[RS_MARKER_NAME_SIZE];
        bool is_first = !strcmp(rs_marker_name(site, name), trigger->subject);
        if (!is_first && strcmp(name, trigger->last_marker) != 0)
            continue;
        sites->has_semaphore |= site->semaphore_offset != 0;
        if (is_first && !firsts++)
            sites->first = site->offset;
        else if (others++ < RS_MAX_EXITS)
            sites->others.offsets[sites->others.count++] = site->offset;
    }
    if (!firsts || (*trigger->last_marker && others == firsts - 1))
        return rs_fail(error, ENOENT, "no marker '%s'", firsts ? trigger->last_marker : trigger->subject);
    if (others > RS_MAX_EXITS || (*trigger->last_marker && firsts > 1))
        return rs_fail(error, EACCES, "its markers have too many sites for breakpoints, and probes need root");
    return 0;
}

int rs_find_marker_sites(const struct rs_trigger *trigger, const char *path, struct rs_object *object,
                         struct rs_marker_sites *sites, struct rs_error *error)
{
    struct rs_marker_files files = {0};
    struct rs_binary_id mapped = rs_object_build_id(object);
    int result = rs_marker_files_add(&files, path, error);
    if (result == 0 && !files.all.count)
        result = rs_fail(error, ENOENT, "no marker '%s'", trigger->subject);
    else if (result == 0 && mapped.size && !rs_binary_id_equal(&mapped, &files.all.items->elf->build_id))
        result = rs_fail(error, ESTALE, "%s has changed since it was mapped", object->path);
    else if (result == 0)
        result = choose(trigger, &files.all.items->notes, sites, error);
    rs_marker_files_free(&files);
    return result;
}
