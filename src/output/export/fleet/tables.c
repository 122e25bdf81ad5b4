/* SPDX-License-Identifier: MIT */
#include "output/export/fleet/tables.h"

#include "base/map.h"
#include "output/export/fleet/parquet.h"

/* A column may be added at the end. Any other change needs a new version, and tables of new names. */
#define SCHEMA_VERSION "ringside.schema", "1"

/* A row group ends at either, which bounds the memory of the writer and of a reader. */
#define GROUP_ROWS (128 * RS_KIB)
#define GROUP_ITEMS (2 * RS_MIB)
#define LOOKAHEAD 32

static const struct rs_parquet_field sample_fields[] = {
    {"time", RS_PARQUET_TIME},           {"host", RS_PARQUET_TEXT},   {"process", RS_PARQUET_TEXT},
    {"pid", RS_PARQUET_INT32},           {"tid", RS_PARQUET_INT32},   {"event", RS_PARQUET_TEXT},
    {"samples", RS_PARQUET_INT64},       {"value", RS_PARQUET_INT64}, {"stack_id", RS_PARQUET_INT64},
    {"labels", RS_PARQUET_MAP},          {"unit", RS_PARQUET_TEXT},   {"thread", RS_PARQUET_TEXT},
    {"state", RS_PARQUET_TEXT},          {"cgroup", RS_PARQUET_TEXT}, {"container_id", RS_PARQUET_TEXT},
    {"recorded_event", RS_PARQUET_TEXT},
};
static const struct rs_parquet_field stack_fields[] = {{"stack_id", RS_PARQUET_INT64}, {"frames", RS_PARQUET_LIST}};

/* A row group, with room for one of its columns. */
struct group {
    struct rs_parquet *file;
    const struct rs_fleet_rows *all;
    size_t count, capacity;
    uint32_t *members, *lengths;
    int64_t *numbers;
    RS_VECTOR(uint32_t) texts;
};

static bool open_table(struct group *group, const struct rs_fleet_rows *rows, const struct rs_parquet_schema *schema,
                       struct rs_sink *sink)
{
    size_t labels = RS_MAX(rows->label_keys.count, 1);
    size_t capacity = RS_MAX(RS_MIN(RS_MIN(GROUP_ROWS, GROUP_ITEMS / labels), rows->rows.count), 1);
    *group = (struct group){
        .file = rs_parquet_new(sink, schema, &rows->texts),
        .all = rows,
        .capacity = capacity,
        .members = rs_array_new(capacity, sizeof *group->members),
        .lengths = rs_array_new(capacity, sizeof *group->lengths),
        .numbers = rs_array_new(capacity, sizeof *group->numbers),
    };
    return group->file && group->members && group->lengths && group->numbers &&
           rs_vector_reserve(&group->texts, capacity * labels);
}

static void close_table(struct group *group, bool ok, struct rs_sink *sink)
{
    sink->buffer.failed |= !ok;
    if (group->file)
        rs_parquet_finish(group->file);
    free(group->members);
    free(group->lengths);
    free(group->numbers);
    rs_vector_free(&group->texts);
}

static void put_labels(struct group *group, const uint32_t *texts, size_t count)
{
    for (size_t i = 0; i < group->count; i++) {
        group->lengths[i] = (uint32_t)count;
        for (size_t label = 0; label < count; label++)
            group->texts.items[i * count + label] = texts[label];
    }
    rs_parquet_lists(group->file, group->texts.items, group->lengths, group->count);
}

/* `value` is worked out for each `row` of the group. */
#define PUT_COLUMN(put, room, value)                                                                                   \
    do {                                                                                                               \
        for (size_t i = 0; i < group->count; i++) {                                                                    \
            RS_UNUSED const struct rs_fleet_row *row = &all->rows.items[group->members[i]];                            \
            (room)[i] = (value);                                                                                       \
        }                                                                                                              \
        put(group->file, room, group->count);                                                                          \
    } while (0)
#define PUT_NUMBERS(value) PUT_COLUMN(rs_parquet_numbers, group->numbers, (int64_t)(value))
#define PUT_TEXTS(value) PUT_COLUMN(rs_parquet_texts, group->texts.items, value)

static void put_samples(struct group *group)
{
    const struct rs_fleet_rows *all = group->all;
    const struct rs_fleet_context *contexts = all->contexts;
    PUT_NUMBERS(row->time);
    PUT_TEXTS(all->host);
    PUT_TEXTS(contexts[row->context].process);
    PUT_NUMBERS(contexts[row->context].pid);
    PUT_NUMBERS(contexts[row->context].tid);
    PUT_TEXTS(contexts[row->context].event);
    PUT_NUMBERS(row->samples);
    PUT_NUMBERS(row->value);
    PUT_NUMBERS(all->stacks.items[row->stack].id);
    put_labels(group, all->label_keys.items, all->label_keys.count);
    put_labels(group, all->label_values.items, all->label_values.count);
    PUT_TEXTS(contexts[row->context].unit);
    PUT_TEXTS(contexts[row->context].thread);
    PUT_TEXTS(contexts[row->context].state);
    PUT_TEXTS(contexts[row->context].cgroup);
    PUT_TEXTS(contexts[row->context].container);
    PUT_TEXTS(contexts[row->context].recorded_event);
    rs_parquet_end_group(group->file, group->count);
    group->count = 0;
}

void rs_fleet_write_samples(const struct rs_fleet_rows *rows, int64_t day, struct rs_sink *sink)
{
    static const struct rs_parquet_schema schema = {sample_fields, RS_COUNT_OF(sample_fields), SCHEMA_VERSION};
    struct group group;
    bool ok = open_table(&group, rows, &schema, sink);
    for (size_t i = 0; ok && i < rows->rows.count; i++) {
        if (rs_fleet_day(rows->rows.items[i].time) == day)
            group.members[group.count++] = (uint32_t)i;
        if (group.count == group.capacity)
            put_samples(&group);
    }
    if (group.count)
        put_samples(&group);
    close_table(&group, ok, sink);
}

static void put_stacks(struct group *group)
{
    rs_parquet_numbers(group->file, group->numbers, group->count);
    rs_parquet_lists(group->file, group->texts.items, group->lengths, group->count);
    rs_parquet_end_group(group->file, group->count);
    group->count = group->texts.count = 0;
}

static bool add_stack(struct group *group, uint32_t leaf)
{
    const struct rs_fleet_stack *stacks = group->all->stacks.items;
    uint32_t depth = 0;
    for (uint32_t node = leaf; node != RS_NONE; node = stacks[node].parent)
        depth++;
    if (!rs_vector_reserve(&group->texts, depth))
        return false;
    size_t at = group->texts.count += depth;
    for (uint32_t node = leaf; node != RS_NONE; node = stacks[node].parent)
        group->texts.items[--at] = stacks[node].name;
    group->numbers[group->count] = (int64_t)stacks[leaf].id;
    group->lengths[group->count++] = depth;
    return true;
}

void rs_fleet_write_stacks(const struct rs_fleet_rows *rows, int64_t day, struct rs_sink *sink)
{
    static const struct rs_parquet_schema schema = {stack_fields, RS_COUNT_OF(stack_fields), SCHEMA_VERSION};
    struct group group;
    struct rs_map written = {0}; /* two functions may share a name, and so two nodes an id */
    bool *is_used = rs_array_new(rows->stacks.count, sizeof *is_used);
    bool ok = open_table(&group, rows, &schema, sink) && is_used;
    for (size_t i = 0; ok && i < rows->rows.count; i++)
        is_used[rows->rows.items[i].stack] |= rs_fleet_day(rows->rows.items[i].time) == day;
    /* In the tree's order, neighbours share their callers. */
    for (uint32_t node = 0; ok && node < rows->stacks.count; node++) {
        if (node + LOOKAHEAD < rows->stacks.count && is_used[node + LOOKAHEAD])
            rs_map_prefetch(&written, rows->stacks.items[node + LOOKAHEAD].id);
        if (!is_used[node])
            continue;
        struct rs_map_entry *entry = rs_map_insert(&written, rows->stacks.items[node].id);
        ok = entry && (entry->value++ || add_stack(&group, node));
        if (group.count == group.capacity || group.texts.count >= GROUP_ITEMS)
            put_stacks(&group);
    }
    if (group.count)
        put_stacks(&group);
    rs_map_free(&written);
    free(is_used);
    close_table(&group, ok, sink);
}
