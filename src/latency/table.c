/* SPDX-License-Identifier: MIT */
#include "latency/table.h"

enum {
    /* Lengths that agree in this many leading bits share a bucket. */
    BUCKET_BITS = 8,
};

/* Every kind's table is found under this. */
static const struct rs_analyser any_kind;

static unsigned width_of(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* A bucket's key is its middle. */
static uint64_t bucket_of(uint64_t length)
{
    unsigned dropped = RS_MAX(width_of(length), BUCKET_BITS) - BUCKET_BITS;
    return length >> dropped << dropped | (UINT64_C(1) << dropped) / 2;
}

static struct rs_latency_row *row_of(struct rs_latency_table *table, uint64_t key)
{
    return rs_map_item(&table->row_by_key, key, &table->rows,
                       (struct rs_latency_row){.min = UINT64_MAX, .worst.stack = RS_NONE, .key = key});
}

bool rs_latency_keeps(const struct rs_totals *totals, const struct rs_latency_span *span)
{
    const struct rs_thread *thread = span->thread;
    uint64_t start = span->start, end = RS_MAX(span->end, start + 1);
    return !rs_filter_picks_samples(&totals->options->filter) ||
           (rs_filter_keeps_task(totals->filter, thread->comm, thread->pid, thread->tid, span->cpu) &&
            rs_filter_clip_time(totals->filter, &start, &end));
}

bool rs_latency_add(struct rs_latency_table *table, struct rs_totals *totals, uint64_t key,
                    const struct rs_latency_span *span)
{
    if (!rs_latency_keeps(totals, span))
        return true;
    uint64_t length = span->end - RS_MIN(span->start, span->end);
    struct rs_latency_row *row = row_of(table, key);
    struct rs_map_entry *bucket = row && !span->is_untimed ? rs_map_insert(&row->buckets, bucket_of(length)) : NULL;
    if (!row || (!bucket && !span->is_untimed))
        return false;
    row->errors += span->has_failed;
    row->untimed += span->is_untimed;
    if (bucket) {
        bucket->value++;
        row->total += length;
        row->min = RS_MIN(row->min, length);
    }
    if (row->count++ && length <= row->max)
        return true;
    row->max = length;
    row->worst = (struct rs_latency_worst){span->thread->pid, span->thread->tid,
                                           rs_string_table_intern(&table->strings, span->thread->comm), span->start,
                                           span->stack};
    return row->worst.comm && rs_totals_keep_stack(totals, span->stack);
}

bool rs_latency_blame(struct rs_latency_table *table, struct rs_totals *totals, uint64_t key,
                      struct rs_latency_cause cause)
{
    struct rs_latency_row *row = row_of(table, key);
    uint32_t comm = rs_string_table_id(&table->strings, cause.comm, strlen(cause.comm));
    if (!row || comm == RS_NONE)
        return false;
    cause.comm = table->strings.strings.items[comm];
    uint64_t hash = rs_hash_u64((uint64_t)comm << 32 | cause.stack) + (uint64_t)(row - table->rows.items);
    struct rs_map_entry *entry = rs_map_insert(&table->cause_by_key, hash);
    if (!entry)
        return false;
    /* A clash only makes a second entry, which publishing joins to the first. */
    struct rs_latency_cause *causes = row->causes.items;
    uint64_t at = entry->value - 1;
    if (at < row->causes.count && causes[at].comm == cause.comm && causes[at].stack == cause.stack) {
        causes[at].total += cause.total;
        return true;
    }
    entry->value = row->causes.count + 1;
    return rs_vector_push(&row->causes, cause) && rs_totals_keep_stack(totals, cause.stack);
}

bool rs_latency_note(struct rs_latency_table *table, const char *format, ...)
{
    struct rs_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    rs_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    const char *note = rs_string_table_intern(&table->strings, rs_buffer_string(&text));
    bool ok = note && !text.failed && rs_vector_push(&table->notes, note);
    rs_buffer_free(&text);
    return ok;
}

static void free_row(struct rs_latency_row *row)
{
    rs_vector_free(&row->causes);
    rs_map_free(&row->buckets);
    *row = (struct rs_latency_row){0};
}

void rs_latency_table_free(struct rs_latency_table *table)
{
    for (size_t i = 0; i < table->rows.count; i++)
        free_row(&table->rows.items[i]);
    rs_vector_free(&table->rows);
    rs_vector_free(&table->notes);
    rs_map_free(&table->row_by_key);
    rs_map_free(&table->cause_by_key);
    rs_string_table_free(&table->strings);
    *table = (struct rs_latency_table){0};
}

static int compare_names(const struct rs_latency_row *a, const struct rs_latency_row *b)
{
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->reason ? a->reason : "", b->reason ? b->reason : "");
}

static int by_name(const void *left, const void *right)
{
    const struct rs_latency_row *a = left, *b = right;
    int order = compare_names(a, b);
    return order ? order : RS_COMPARE(a->worst.time, b->worst.time);
}

static int by_total(const void *left, const void *right)
{
    const struct rs_latency_row *a = left, *b = right;
    return a->total != b->total ? RS_COMPARE(b->total, a->total) : compare_names(a, b);
}

static int causes_by_identity(const void *left, const void *right)
{
    const struct rs_latency_cause *a = left, *b = right;
    return a->stack != b->stack ? RS_COMPARE(a->stack, b->stack) : strcmp(a->comm, b->comm);
}

static int causes_by_total(const void *left, const void *right)
{
    const struct rs_latency_cause *a = left, *b = right;
    return a->total != b->total ? RS_COMPARE(b->total, a->total) : causes_by_identity(a, b);
}

static int by_key(const void *a, const void *b)
{
    return RS_COMPARE(((const struct rs_map_entry *)a)->key, ((const struct rs_map_entry *)b)->key);
}

static bool join(struct rs_latency_row *sum, const struct rs_latency_row *part)
{
    sum->count += part->count;
    sum->errors += part->errors;
    sum->untimed += part->untimed;
    sum->total += part->total;
    sum->min = RS_MIN(sum->min, part->min);
    if (part->max > sum->max) {
        sum->max = part->max;
        sum->worst = part->worst;
    }
    for (const struct rs_map_entry *bucket = NULL; (bucket = rs_map_next(&part->buckets, bucket));) {
        struct rs_map_entry *entry = rs_map_insert(&sum->buckets, bucket->key);
        if (!entry)
            return false;
        entry->value += bucket->value;
    }
    for (size_t i = 0; i < part->causes.count; i++)
        if (!rs_vector_push(&sum->causes, part->causes.items[i]))
            return false;
    return true;
}

static void order_causes(struct rs_latency_row *row)
{
    size_t kept = 0;
    rs_vector_sort(&row->causes, causes_by_identity);
    for (size_t i = 0; i < row->causes.count; i++) {
        if (kept && causes_by_identity(&row->causes.items[kept - 1], &row->causes.items[i]) == 0)
            row->causes.items[kept - 1].total += row->causes.items[i].total;
        else
            row->causes.items[kept++] = row->causes.items[i];
    }
    row->causes.count = kept;
    rs_vector_sort(&row->causes, causes_by_total);
}

/* The least length that `percent` of them do not pass. `buckets` are in order. */
static uint64_t percentile(const struct rs_latency_row *row, const struct rs_map_entry *buckets, unsigned percent)
{
    uint64_t timed = row->count - row->untimed, rank = (timed * percent + 99) / 100;
    if (rank == timed)
        return row->max;
    for (; rank > buckets->value; buckets++)
        rank -= buckets->value;
    return RS_MIN(RS_MAX(buckets->key, row->min), row->max);
}

static bool find_percentiles(struct rs_latency_row *row)
{
    struct rs_map_entry *buckets = rs_array_new(row->buckets.count + 1, sizeof *buckets);
    if (!buckets)
        return false;
    size_t count = 0;
    for (const struct rs_map_entry *bucket = NULL; (bucket = rs_map_next(&row->buckets, bucket));)
        buckets[count++] = *bucket;
    qsort(buckets, count, sizeof *buckets, by_key);
    row->min = RS_MIN(row->min, row->max);
    row->p50 = percentile(row, buckets, 50);
    row->p99 = percentile(row, buckets, 99);
    free(buckets);
    return true;
}

static void drop_empty_rows(struct rs_latency_table *table)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        if (table->rows.items[i].count)
            table->rows.items[kept++] = table->rows.items[i];
        else
            free_row(&table->rows.items[i]);
    }
    table->rows.count = kept;
}

static bool join_rows(struct rs_latency_table *table)
{
    rs_vector_sort(&table->rows, by_name);
    for (size_t first = 0, i = 1; i < table->rows.count; i++) {
        if (compare_names(&table->rows.items[first], &table->rows.items[i]) != 0)
            first = i;
        else if (join(&table->rows.items[first], &table->rows.items[i]))
            free_row(&table->rows.items[i]);
        else
            return false;
    }
    drop_empty_rows(table);
    return true;
}

static void free_published(void *table)
{
    rs_latency_table_free(table);
    free(table);
}

bool rs_latency_publish(struct rs_latency_table *table, struct rs_profile *profile,
                        const struct rs_renumbering *numbers, rs_latency_name_fn *name, void *context)
{
    struct rs_buffer text = {0};
    bool ok = true;
    drop_empty_rows(table);
    for (size_t i = 0; ok && i < table->rows.count; i++) {
        struct rs_latency_row *row = &table->rows.items[i];
        row->worst.stack = rs_renumbered_stack(numbers, row->worst.stack);
        for (size_t j = 0; j < row->causes.count; j++)
            row->causes.items[j].stack = rs_renumbered_stack(numbers, row->causes.items[j].stack);
        text.size = 0;
        name(context, profile, row, &text);
        ok = (row->name = rs_string_table_intern(&table->strings, rs_buffer_string(&text))) && !text.failed;
    }
    rs_buffer_free(&text);
    ok = ok && join_rows(table);
    for (size_t i = 0; ok && i < table->rows.count; i++) {
        order_causes(&table->rows.items[i]);
        ok = find_percentiles(&table->rows.items[i]);
    }
    struct rs_latency_table *published = ok ? malloc(sizeof *published) : NULL;
    if (!published)
        return false;
    rs_vector_sort(&table->rows, by_total);
    *published = *table;
    *table = (struct rs_latency_table){0};
    return rs_profile_attach(profile, (struct rs_profile_result){&any_kind, published, free_published});
}

const struct rs_latency_table *rs_latency_of(const struct rs_profile *profile)
{
    return rs_profile_result_of(profile, &any_kind);
}

void rs_latency_histogram(const struct rs_latency_row *row, uint64_t bars[RS_LATENCY_BARS])
{
    memset(bars, 0, RS_LATENCY_BARS * sizeof *bars);
    for (const struct rs_map_entry *bucket = NULL; (bucket = rs_map_next(&row->buckets, bucket));)
        bars[width_of(bucket->key)] += bucket->value;
}
