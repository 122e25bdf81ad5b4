/* SPDX-License-Identifier: MIT */
/* Adds a profile to the tables in a directory: DIRECTORY/TABLE/date=DATE/service=SERVICE/TIME-RANDOM.parquet. */
#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/thread.h"
#include "output/export/fleet/tables.h"

#define DEFAULT_SERVICE "default"
#define MOST_DAYS 400

struct table {
    const char *name;
    void (*write)(const struct rs_fleet_rows *rows, int64_t day, struct rs_sink *sink);
};

static const struct table stacks_table = {"stacks", rs_fleet_write_stacks};
static const struct table samples_table = {"samples", rs_fleet_write_samples};

struct files {
    const struct rs_fleet_rows *rows;
    const char *directory;
    unsigned threads;
    struct rs_buffer ending; /* of each path, from the service on */
    struct rs_string_table added;
};

static struct tm date_of(int64_t seconds)
{
    struct tm date = {0};
    gmtime_r(&(time_t){(time_t)seconds}, &date);
    return date;
}

static int name_files(struct files *files, struct rs_error *error)
{
    const char *service = files->rows->service && *files->rows->service ? files->rows->service : DEFAULT_SERVICE;
    /* As Hive escapes a partition's value. */
    rs_buffer_text(&files->ending, "service=");
    for (const unsigned char *at = (const unsigned char *)service; *at; at++)
        rs_buffer_printf(&files->ending, *at < 0x80 && (isalnum(*at) || strchr("-_.", *at)) ? "%c" : "%%%02X", *at);
    if (files->ending.size > NAME_MAX)
        return rs_fail(error, ENAMETOOLONG, "the label service=%.40s... is too long to name a directory", service);

    /* Hosts' names and clocks may well be equal, as in copies of one virtual machine. */
    uint64_t random[2];
    if (getentropy(random, sizeof random) < 0)
        return rs_fail_errno(error, "cannot draw a file's name");
    struct tm start = date_of(files->rows->start / 1000000);
    char time[32];
    strftime(time, sizeof time, "%Y%m%d-%H%M%S", &start);
    rs_buffer_printf(&files->ending, "/%s-%016" PRIx64 "%016" PRIx64 ".parquet", time, random[0], random[1]);
    return 0;
}

/* One table's file for one day. */
struct file {
    const struct table *table;
    const struct rs_fleet_rows *rows;
    int64_t day;
    struct rs_sink sink;
};

static int open_file(struct files *files, struct file *file, struct rs_error *error)
{
    struct rs_buffer text = {0};
    struct tm midnight = date_of(file->day * RS_SECONDS_IN_DAY);
    char date[32];
    strftime(date, sizeof date, "%F", &midnight);
    rs_buffer_printf(&text, "%s/%s/date=%s/%s", files->directory, file->table->name, date,
                     rs_buffer_string(&files->ending));
    const char *path = rs_string_table_intern(&files->added, rs_buffer_string(&text));
    int result = !path || text.failed || files->ending.failed ? rs_fail_memory(error) : 0;
    if (result == 0) {
        *strrchr(text.data, '/') = 0;
        result = rs_make_directories(text.data, error);
    }
    rs_buffer_free(&text);
    return result < 0 ? result : rs_sink_open(&file->sink, path, error);
}

static void *fill_file(void *argument)
{
    struct file *file = argument;
    file->table->write(file->rows, file->day, &file->sink);
    /* One file that a power cut has left empty would fail every query of its table. */
    if (rs_sink_flush(&file->sink) && fdatasync(file->sink.fd) < 0 && errno != EINVAL)
        file->sink.failure = errno;
    return NULL;
}

static int add_day(struct files *files, int64_t day, struct rs_error *error)
{
    struct file stacks = {&stacks_table, files->rows, day}, samples = {&samples_table, files->rows, day};
    int result = open_file(files, &stacks, error);
    if (result >= 0 && (result = open_file(files, &samples, error)) >= 0) {
        pthread_t thread;
        bool has_thread = files->threads > 1 && rs_thread_start(&thread, fill_file, &stacks) == 0;
        fill_file(&samples);
        if (has_thread)
            pthread_join(thread, NULL);
        else
            fill_file(&stacks);
        /* Stacks appear first, so that a reader never meets a sample without its stack. */
        if ((result = rs_sink_close(&stacks.sink, error)) >= 0)
            result = rs_sink_close(&samples.sink, error);
    }
    rs_sink_abandon(&stacks.sink);
    rs_sink_abandon(&samples.sink);
    return result;
}

/* A recording with no samples still gives files, so that a query finds its columns. */
static int add_files(struct files *files, struct rs_error *error)
{
    const struct rs_fleet_rows *rows = files->rows;
    int64_t first = rs_fleet_day(rows->start);
    bool has_rows[MOST_DAYS] = {!rows->rows.count};
    for (size_t i = 0; i < rows->rows.count; i++) {
        uint64_t day = (uint64_t)(rs_fleet_day(rows->rows.items[i].time) - first);
        if (day >= MOST_DAYS)
            return rs_fail(error, ERANGE, "the recording's times span more than a year; choose a part with --time");
        has_rows[day] = true;
    }
    int result = name_files(files, error);
    for (int64_t day = 0; result >= 0 && day < MOST_DAYS; day++)
        result = has_rows[day] ? add_day(files, first + day, error) : 0;
    return result;
}

int rs_write_parquet(const struct rs_export *job, struct rs_sink *sink RS_UNUSED, struct rs_error *error)
{
    const struct rs_export_directory *directory = job->options->directory;
    if (!directory)
        return rs_fail(error, EINVAL, "parquet is a directory of files, so it needs a path");
    struct rs_fleet_rows rows;
    struct files files = {&rows, directory->path, job->options->threads};
    int result = rs_fleet_rows_make(&rows, job, error);
    if (result >= 0)
        result = add_files(&files, error);
    /* A failure adds nothing, so that another try repeats nothing. */
    for (size_t i = 0, count = files.added.strings.count; i < count; i++) {
        if (result < 0)
            unlink(files.added.strings.items[count - 1 - i]);
        else if (directory->added)
            directory->added(directory->context, files.added.strings.items[i]);
    }
    rs_string_table_free(&files.added);
    rs_buffer_free(&files.ending);
    rs_fleet_rows_free(&rows);
    return result;
}
