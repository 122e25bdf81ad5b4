/* SPDX-License-Identifier: MIT */
#include "symbol/variables.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/cursor.h"

/* A file's variables are no further from its code than this in the usual code model. */
#define FURTHEST (UINT64_C(2) << 30)
#define MOST_VARIABLES 262144
#define PAGE_MASK (~UINT64_C(4095))

const struct rs_mapping *rs_code_of_variable(const struct rs_space *space, uint64_t address)
{
    const struct rs_mapping *data = rs_space_find(space, address), *found = NULL;
    const char *path = data && data->object->kind == RS_OBJECT_FILE ? data->object->path : NULL;
    /* Some linkers put constants below the code, but never .bss. */
    for (const struct rs_mapping *at = rs_space_next(space, address - RS_MIN(address, FURTHEST));
         at && (at->start <= address || (path && !found && at->start - address < FURTHEST));
         at = rs_space_next(space, at->end))
        if (at->executable && at->object->kind == RS_OBJECT_FILE && (!path || !strcmp(path, at->object->path)))
            found = at;
    return found;
}

struct rs_variable_site rs_variable_site_of(struct rs_variable_sites *sites, const struct rs_space *space,
                                            uint64_t address)
{
    const struct rs_mapping *data = rs_space_find(space, address);
    if (!space || (data && data->shared_memory))
        return (struct rs_variable_site){0};
    uint64_t serial = rs_space_serial(space), place = data ? data->start : address & PAGE_MASK;
    size_t slot = rs_hash_pair(serial, place) % RS_COUNT_OF(sites->recent);
    if (sites->recent[slot].space != serial || sites->recent[slot].place != place) {
        sites->recent[slot].space = serial;
        sites->recent[slot].place = place;
        sites->recent[slot].code = rs_code_of_variable(space, place);
    }
    const struct rs_mapping *code = sites->recent[slot].code;
    return code ? (struct rs_variable_site){code->object, code->offset, address - code->start}
                : (struct rs_variable_site){0};
}

struct file_key {
    char text[PATH_MAX + 32];
};

static const char *key_of(struct rs_object *file, struct file_key *key)
{
    struct rs_binary_id id = rs_object_build_id(file);
    if (id.size)
        return rs_binary_id_format(&id, key->text);
    snprintf(key->text, sizeof key->text, "%" PRIu64 ":%s", file->identity.inode, file->recorded_path);
    return key->text;
}

static bool add(struct rs_variables *variables, struct rs_variable variable)
{
    uint64_t hash =
        rs_hash_bytes(variable.file, strlen(variable.file), rs_hash_pair(variable.code_offset, variable.distance));
    struct rs_map_entry *entry = rs_map_find(&variables->known, hash);
    if (entry) {
        struct rs_variable *known = &variables->list.items[entry->value];
        known->length = RS_MAX(known->length, variable.length);
        return true;
    }
    if (variables->list.count >= MOST_VARIABLES)
        return true;
    variable.file = rs_string_table_intern(&variables->strings, variable.file);
    variable.name = rs_string_table_intern(&variables->strings, variable.name);
    if (!variable.file || !variable.name || !rs_vector_reserve(&variables->list, 1) ||
        !(entry = rs_map_insert(&variables->known, hash)))
        return false;
    entry->value = variables->list.count;
    return rs_vector_push(&variables->list, variable);
}

bool rs_variables_note(struct rs_variables *variables, struct rs_symbolizer *symbolizer, struct rs_variable_site site,
                       bool *is_found)
{
    const char *name = NULL;
    uint64_t offset = 0;
    struct file_key key;
    if (site.file && rs_symbolize_variable(symbolizer, site.file, site.code_offset, site.distance, &name, &offset) < 0)
        return false;
    *is_found = name != NULL;
    return !name || add(variables, (struct rs_variable){key_of(site.file, &key), name, site.code_offset,
                                                        site.distance - offset, offset + 1});
}

int rs_variables_write(const struct rs_variables *variables, struct rs_header *header, struct rs_error *error)
{
    struct rs_buffer out = {0};
    for (size_t i = 0; i < variables->list.count; i++) {
        const struct rs_variable *variable = &variables->list.items[i];
        rs_buffer_add(&out, variable->file, strlen(variable->file) + 1);
        rs_buffer_add(&out, variable->name, strlen(variable->name) + 1);
        rs_buffer_uleb128(&out, variable->code_offset);
        rs_buffer_uleb128(&out, variable->distance);
        rs_buffer_uleb128(&out, variable->length);
    }
    int result = out.failed ? rs_fail_memory(error) : 0;
    if (result == 0 && out.size)
        result = rs_header_set_section(header, RS_SECTION_VARIABLES, RS_VARIABLES_VERSION, out.data, out.size, error);
    rs_buffer_free(&out);
    return result;
}

static int compare_code(const struct rs_variable *a, const struct rs_variable *b)
{
    int file = strcmp(a->file, b->file);
    return file ? file : RS_COMPARE(a->code_offset, b->code_offset);
}

static int compare_variables(const void *left, const void *right)
{
    const struct rs_variable *a = left, *b = right;
    int code = compare_code(a, b);
    return code ? code : RS_COMPARE(a->distance, b->distance);
}

bool rs_variables_read(struct rs_variables *variables, const struct rs_header *header)
{
    const struct rs_header_section *section = rs_header_section(header, RS_SECTION_VARIABLES);
    if (!section || section->version != RS_VARIABLES_VERSION)
        return true;
    struct rs_cursor in = rs_cursor_over(section->contents.data, section->contents.size, false);
    while (rs_cursor_left(&in)) {
        struct rs_variable variable;
        variable.file = rs_cursor_string(&in);
        variable.name = rs_cursor_string(&in);
        variable.code_offset = rs_cursor_uleb128(&in);
        variable.distance = rs_cursor_uleb128(&in);
        variable.length = rs_cursor_uleb128(&in);
        if (!in.failed && !add(variables, variable))
            return false;
    }
    return true;
}

void rs_variables_seal(struct rs_variables *variables)
{
    rs_map_free(&variables->known);
    rs_vector_sort(&variables->list, compare_variables);
}

static const struct rs_variable *find_stored(const struct rs_variables *variables, struct rs_variable_site site)
{
    struct file_key key;
    const struct rs_variable sought = {key_of(site.file, &key), NULL, site.code_offset, site.distance};
    size_t low = 0, high = variables->list.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_variables(&variables->list.items[middle], &sought) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    const struct rs_variable *below = low ? &variables->list.items[low - 1] : NULL;
    return below && !compare_code(below, &sought) && site.distance - below->distance < below->length ? below : NULL;
}

bool rs_variables_name(const struct rs_variables *variables, struct rs_symbolizer *symbolizer,
                       struct rs_variable_site site, const char **name, uint64_t *offset)
{
    const struct rs_variable *stored = site.file && variables->list.count ? find_stored(variables, site) : NULL;
    *name = stored ? stored->name : NULL;
    *offset = stored ? site.distance - stored->distance : 0;
    return stored || !site.file ||
           rs_symbolize_variable(symbolizer, site.file, site.code_offset, site.distance, name, offset) == 0;
}

void rs_variables_free(struct rs_variables *variables)
{
    rs_vector_free(&variables->list);
    rs_map_free(&variables->known);
    rs_string_table_free(&variables->strings);
}
