/* SPDX-License-Identifier: MIT */
#include "latency/lock_names.h"

#include "base/cursor.h"

#define TAG "LOCKS"
#define VERSION 1

void rs_lock_names_add(struct rs_buffer *entries, struct rs_lock_name name)
{
    rs_buffer_uleb128(entries, name.pid);
    rs_buffer_uleb128(entries, name.address);
    rs_buffer_uleb128(entries, name.offset);
    rs_buffer_add(entries, name.variable, strlen(name.variable) + 1);
}

int rs_lock_names_write(struct rs_header *header, const struct rs_buffer *entries, struct rs_error *error)
{
    if (entries->failed)
        return rs_fail_memory(error);
    return entries->size ? rs_header_set_section(header, TAG, VERSION, entries->data, entries->size, error) : 0;
}

static int compare_places(const void *left, const void *right)
{
    const struct rs_lock_name *a = left, *b = right;
    return a->pid != b->pid ? RS_COMPARE(a->pid, b->pid) : RS_COMPARE(a->address, b->address);
}

/* After an exec, or when an id is used again, one place may have another variable. */
static void join_repeats(rs_lock_names *names)
{
    size_t kept = 0;
    for (size_t i = 0; i < names->count; i++) {
        struct rs_lock_name *last = kept ? &names->items[kept - 1] : NULL;
        if (!last || compare_places(last, &names->items[i]))
            names->items[kept++] = names->items[i];
        else if (strcmp(last->variable, names->items[i].variable) != 0)
            last->variable = "";
    }
    names->count = kept;
}

bool rs_lock_names_read(const struct rs_header *header, rs_lock_names *names)
{
    const struct rs_header_section *section = rs_header_section(header, TAG);
    if (!section || section->version != VERSION)
        return true;
    struct rs_cursor in = rs_cursor_over(section->contents.data, section->contents.size, false);
    while (rs_cursor_left(&in)) {
        struct rs_lock_name name;
        name.pid = (uint32_t)rs_cursor_uleb128(&in);
        name.address = rs_cursor_uleb128(&in);
        name.offset = rs_cursor_uleb128(&in);
        name.variable = rs_cursor_string(&in);
        if (!in.failed && !rs_vector_push(names, name))
            return false;
    }
    rs_vector_sort(names, compare_places);
    join_repeats(names);
    return true;
}

const struct rs_lock_name *rs_lock_names_find(const rs_lock_names *names, uint32_t pid, uint64_t address)
{
    const struct rs_lock_name sought = {pid, address};
    const struct rs_lock_name *found =
        names->count ? bsearch(&sought, names->items, names->count, sizeof sought, compare_places) : NULL;
    return found && *found->variable ? found : NULL;
}
