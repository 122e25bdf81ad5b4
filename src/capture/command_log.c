/* SPDX-License-Identifier: MIT */
#include "capture/command_log.h"

#define MOST_WAITING 262144
/* What a line takes besides its words, in a file and in memory. */
#define LINE_OVERHEAD 64

static size_t cost_of(uint32_t size)
{
    return size ? size + LINE_OVERHEAD : 0;
}

static void drop_words(struct rs_command_log *log, struct rs_command_line *line)
{
    log->bytes -= cost_of(line->size);
    free((void *)line->words);
    line->words = NULL;
    line->size = 0;
}

void rs_command_log_add(struct rs_command_log *log, struct rs_command_news news)
{
    bool fits =
        log->waiting.count < MOST_WAITING && (!news.size || log->bytes + cost_of(news.size) <= RS_COMMAND_LINES_LIMIT);
    if (fits && rs_vector_push(&log->waiting, news)) {
        log->bytes += cost_of(news.size);
        return;
    }
    log->has_failed |= news.kind != RS_COMMAND_READING;
    free(news.words);
}

static void retire(struct rs_command_log *log, struct rs_command_line *line, uint64_t time)
{
    line->until = time;
    if (line->size && !rs_vector_push(&log->ended, *line))
        drop_words(log, line);
    free(line);
}

static void retire_all(struct rs_command_log *log, uint64_t time)
{
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&log->running, entry));)
        retire(log, entry->pointer, time);
    rs_map_free(&log->running);
}

static void begin(struct rs_command_log *log, uint32_t pid, uint64_t time)
{
    struct rs_command_line *line = malloc(sizeof *line);
    struct rs_map_entry *entry = line ? rs_map_insert(&log->running, pid) : NULL;
    if (!entry) {
        free(line);
        return;
    }
    *line = (struct rs_command_line){pid, time, UINT64_MAX};
    entry->pointer = line;
}

/* The last reading stands: a server sets its title after it has begun, and a careful program wipes a password. */
static void take_reading(struct rs_command_log *log, struct rs_command_line *line, const struct rs_command_news *news)
{
    struct rs_command_line reading = {.words = news->words, .size = news->size};
    if (!line || line->since > news->start) {
        drop_words(log, &reading);
        return;
    }
    drop_words(log, line);
    line->words = reading.words;
    line->size = reading.size;
}

static void apply(struct rs_command_log *log, const struct rs_command_news *news)
{
    struct rs_command_line *line = rs_map_pointer(&log->running, news->pid);
    if (news->kind == RS_COMMAND_GAP) {
        retire_all(log, news->time);
    } else if (news->kind == RS_COMMAND_READING) {
        take_reading(log, line, news);
    } else if (news->kind != RS_COMMAND_PRESENT || !line) {
        if (line)
            retire(log, line, news->time);
        rs_map_remove(&log->running, news->pid);
        if (news->kind != RS_COMMAND_EXIT)
            begin(log, news->pid, news->time);
    }
}

static int compare_news(const void *a, const void *b)
{
    const struct rs_command_news *first = a, *second = b;
    return first->time != second->time ? RS_COMPARE(first->time, second->time) : RS_COMPARE(first->kind, second->kind);
}

void rs_command_log_settle(struct rs_command_log *log, uint64_t time)
{
    rs_vector_sort(&log->waiting, compare_news);
    size_t count = 0;
    for (; count < log->waiting.count && (log->has_failed || log->waiting.items[count].time <= time); count++) {
        if (log->has_failed)
            retire_all(log, log->waiting.items[count].time);
        apply(log, &log->waiting.items[count]);
    }
    if (log->has_failed)
        retire_all(log, count ? log->waiting.items[count - 1].time : 0);
    log->has_failed = false;
    if (count)
        memmove(log->waiting.items, log->waiting.items + count,
                (log->waiting.count -= count) * sizeof *log->waiting.items);
}

void rs_command_log_forget(struct rs_command_log *log, uint64_t time)
{
    size_t count = 0;
    /* This leaves room for new readings. */
    while (count < log->ended.count &&
           (log->ended.items[count].until < time || log->bytes > RS_COMMAND_LINES_LIMIT / 8 * 7))
        drop_words(log, &log->ended.items[count++]);
    if (count)
        memmove(log->ended.items, log->ended.items + count, (log->ended.count -= count) * sizeof *log->ended.items);
}

void rs_command_log_write(const struct rs_command_log *log, uint64_t start, uint64_t end, struct rs_buffer *section)
{
    for (size_t i = 0; i < log->ended.count; i++)
        if (log->ended.items[i].until >= start && log->ended.items[i].since <= end)
            rs_command_line_write(section, &log->ended.items[i]);
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&log->running, entry));) {
        const struct rs_command_line *line = entry->pointer;
        if (line->size && line->since <= end)
            rs_command_line_write(section, line);
    }
}

void rs_command_log_free(struct rs_command_log *log)
{
    retire_all(log, 0);
    for (size_t i = 0; i < log->ended.count; i++)
        drop_words(log, &log->ended.items[i]);
    for (size_t i = 0; i < log->waiting.count; i++)
        free(log->waiting.items[i].words);
    rs_vector_free(&log->ended);
    rs_vector_free(&log->waiting);
}
