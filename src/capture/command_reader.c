/* SPDX-License-Identifier: MIT */
#include "capture/command_reader.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/file.h"
#include "base/thread.h"
#include "capture/command_log.h"
#include "capture/procfs.h"

/* The kernel tells of an exec before the new program has its arguments. */
#define RETRY_TIME RS_MILLISECOND
#define MOST_RETRIES 5
/* A child mostly has its own title by then, or has called exec. */
#define FIRST_PAUSE (20 * RS_MILLISECOND)
#define LONGEST_PAUSE (4 * RS_SECOND)
/* A first reading follows an exec or a fork, which costs far more. Later ones are kept to the budget. */
#define READING_COST (20 * RS_MICROSECOND)
/* Even a drain that nothing wakes has run by then. */
#define SETTLING_TIME (8 * RS_SECOND)
#define LARGEST_READ (256 * RS_KIB)

struct due {
    uint64_t time, pause;
    unsigned retries;
    bool is_first;
};

struct rs_command_reader {
    const struct rs_session *session;
    pthread_t thread;
    int wake;

    /* The drain's. */
    const struct rs_channel *tracking;
    uint64_t lost, newest;

    pthread_mutex_t lock;
    struct rs_command_log log;
    struct rs_map due; /* by pid */
    uint64_t next_round, needed_since;
    bool must_list, must_end;

    /* The thread's. */
    struct rs_budget budget;
    char text[LARGEST_READ + 1];
};

/* Under the lock. True when the thread must hear of it. */
static bool schedule(struct rs_command_reader *reader, uint32_t pid, struct due wanted)
{
    struct due *due = rs_map_object(&reader->due, pid, sizeof *due);
    if (!due)
        return false;
    /* An exec can be drained before its fork. */
    if (!due->is_first || wanted.time < due->time)
        *due = wanted;
    bool is_sooner = due->time < reader->next_round;
    reader->next_round = RS_MIN(reader->next_round, due->time);
    return is_sooner;
}

static void unschedule(struct rs_command_reader *reader, uint32_t pid)
{
    free(rs_map_pointer(&reader->due, pid));
    rs_map_remove(&reader->due, pid);
}

static bool news_of(const struct rs_layout *layout, const struct perf_event_header *header,
                    struct rs_command_news *news)
{
    struct rs_record record;
    bool is_exec = header->type == PERF_RECORD_COMM && header->misc & PERF_RECORD_MISC_COMM_EXEC;
    if ((!is_exec && header->type != PERF_RECORD_FORK && header->type != PERF_RECORD_EXIT) ||
        rs_record_decode(layout, header, &record, NULL) < 0)
        return false;
    news->kind = is_exec ? RS_COMMAND_EXEC : header->type == PERF_RECORD_FORK ? RS_COMMAND_FORK : RS_COMMAND_EXIT;
    news->pid = is_exec ? record.comm.pid : record.task.pid;
    news->time = record.sample_id.time;
    return (int32_t)news->pid > 0 && (is_exec || record.task.pid == record.task.tid);
}

static void observe(void *observer, const struct rs_layout *layout, const struct perf_event_header *record)
{
    struct rs_command_reader *reader = observer;
    struct rs_command_news news = {0};
    bool has_news = news_of(layout, record, &news), has_gap = reader->lost != reader->tracking->lost;
    uint64_t before = reader->newest;
    reader->lost = reader->tracking->lost;
    reader->newest = reader->tracking->newest;
    if (!has_news && !has_gap)
        return;
    bool wakes = has_gap;
    pthread_mutex_lock(&reader->lock);
    if (has_gap)
        rs_command_log_add(&reader->log, (struct rs_command_news){RS_COMMAND_GAP, .time = before});
    reader->must_list |= has_gap;
    if (has_news)
        rs_command_log_add(&reader->log, news);
    if (has_news && news.kind == RS_COMMAND_EXIT)
        unschedule(reader, news.pid);
    else if (has_news)
        wakes |= schedule(reader, news.pid,
                          (struct due){news.time + (news.kind == RS_COMMAND_FORK ? FIRST_PAUSE : 0), .is_first = true});
    pthread_mutex_unlock(&reader->lock);
    if (wakes)
        eventfd_write(reader->wake, 1);
}

/* A title is padded with NULs or spaces. A long line keeps both ends, as the file's name tends to come last. */
static size_t tidy(char *text, size_t size)
{
    static const char cut[] = "\0...";
    const size_t half = RS_LONGEST_COMMAND_LINE / 2;
    bool has_end = size < LARGEST_READ;
    while (size && (!text[size - 1] || text[size - 1] == ' '))
        size--;
    if (size)
        text[size++] = '\0';
    if (size <= RS_LONGEST_COMMAND_LINE)
        return size;
    memcpy(text + half - sizeof cut, cut, sizeof cut);
    memmove(text + half, text + size - half, half);
    return has_end ? RS_LONGEST_COMMAND_LINE : half;
}

/* False when the process is gone. The reading has no words when the process has none, or none yet. */
static bool read_line(struct rs_command_reader *reader, struct rs_command_news *reading)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%u/cmdline", reading->pid);
    reading->start = rs_session_now(reader->session);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? -1 : read(fd, reader->text, LARGEST_READ);
    rs_file_close(&fd);
    reading->time = rs_session_now(reader->session);
    size_t kept = size > 0 ? tidy(reader->text, (size_t)size) : 0;
    if (kept && (reading->words = malloc(kept))) {
        memcpy(reading->words, reader->text, kept);
        reading->size = (uint32_t)kept;
    }
    return size >= 0;
}

/* Under the lock, which it gives up for the reading. */
static void visit(struct rs_command_reader *reader, uint32_t pid, uint64_t now)
{
    struct due *due = rs_map_pointer(&reader->due, pid);
    if (!due)
        return;
    struct due was = *due;
    uint64_t pause = RS_MIN(RS_MAX(3 * was.pause, FIRST_PAUSE), LONGEST_PAUSE);
    *due = (struct due){now + pause, pause};
    if (!was.is_first && rs_budget_is_spent(&reader->budget, now))
        return;
    rs_budget_spend(&reader->budget, now, was.is_first ? 0 : READING_COST);

    struct rs_command_news reading = {RS_COMMAND_READING, pid};
    pthread_mutex_unlock(&reader->lock);
    bool exists = read_line(reader, &reading);
    pthread_mutex_lock(&reader->lock);
    due = rs_map_pointer(&reader->due, pid);
    if (reading.size)
        rs_command_log_add(&reader->log, reading);
    else if (!due || due->is_first)
        return;
    else if (exists && was.is_first && was.retries < MOST_RETRIES)
        *due = (struct due){reading.time + (RETRY_TIME << was.retries), .retries = was.retries + 1, .is_first = true};
    else if (!exists || pause == LONGEST_PAUSE)
        unschedule(reader, pid);
}

/* Under the lock. `time` is when they are known to be there. */
static void list_processes(struct rs_command_reader *reader, uint64_t time)
{
    rs_pid_vector pids = {0};
    reader->must_list = false;
    pthread_mutex_unlock(&reader->lock);
    int result = rs_list_processes(rs_session_target(reader->session), time != 0, &pids);
    pthread_mutex_lock(&reader->lock);
    for (size_t i = 0; result == 0 && i < pids.count; i++) {
        uint32_t pid = (uint32_t)pids.items[i];
        rs_command_log_add(&reader->log, (struct rs_command_news){RS_COMMAND_PRESENT, pid, time});
        schedule(reader, pid, (struct due){time, LONGEST_PAUSE / 16, MOST_RETRIES, .is_first = true});
    }
    rs_vector_free(&pids);
}

/* Under the lock. Those that are nearly due go now too, so that many processes do not mean many wake-ups. */
static void run_round(struct rs_command_reader *reader, uint64_t now)
{
    RS_VECTOR(uint32_t) pids = {0};
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&reader->due, entry));) {
        const struct due *due = entry->pointer;
        if (due->time <= now + due->pause / 2 && !rs_vector_push(&pids, (uint32_t)entry->key))
            break;
    }
    for (size_t i = 0; i < pids.count && !reader->must_end; i++)
        visit(reader, pids.items[i], now);
    rs_vector_free(&pids);
    reader->next_round = now + LONGEST_PAUSE;
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&reader->due, entry));)
        reader->next_round = RS_MIN(reader->next_round, ((const struct due *)entry->pointer)->time);
}

static void *run(void *argument)
{
    struct rs_command_reader *reader = argument;
    pthread_setname_np(pthread_self(), "ringside-argv");
    rs_thread_become_prompt(false);
    pthread_mutex_lock(&reader->lock);
    for (uint64_t tidied = 0; !reader->must_end;) {
        uint64_t now = rs_session_now(reader->session);
        if (reader->must_list)
            list_processes(reader, now);
        run_round(reader, now);
        if (now - tidied >= RS_SECOND) {
            tidied = now;
            rs_command_log_settle(&reader->log, now - RS_MIN(now, SETTLING_TIME));
            rs_command_log_forget(&reader->log, reader->needed_since);
        }
        now = rs_session_now(reader->session);
        uint64_t sleep = RS_MAX(reader->next_round, now) - now;
        pthread_mutex_unlock(&reader->lock);
        poll(&(struct pollfd){reader->wake, POLLIN}, 1, (int)((sleep + RS_MILLISECOND - 1) / RS_MILLISECOND));
        eventfd_read(reader->wake, &(eventfd_t){0});
        pthread_mutex_lock(&reader->lock);
    }
    pthread_mutex_unlock(&reader->lock);
    return NULL;
}

static void release(struct rs_command_reader *reader)
{
    rs_map_free_objects(&reader->due);
    rs_command_log_free(&reader->log);
    rs_file_close(&reader->wake);
    free(reader);
}

struct rs_command_reader *rs_command_reader_start(const struct rs_session *session, struct rs_event_channel *tracking,
                                                  struct rs_error *error)
{
    struct rs_command_reader *reader = rs_new(sizeof *reader, error);
    if (!reader)
        return NULL;
    reader->session = session;
    reader->tracking = &tracking->base;
    reader->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    reader->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    pthread_mutex_lock(&reader->lock);
    /* Until its exec, a held command has our own line. */
    if (rs_session_target(session)->scope != RS_SCOPE_COMMAND)
        list_processes(reader, 0);
    pthread_mutex_unlock(&reader->lock);
    int result = reader->wake < 0 ? -errno : rs_thread_start(&reader->thread, run, reader);
    if (result < 0) {
        rs_error_set(error, -result, "cannot start the thread that reads command lines: %s", strerror(-result));
        release(reader);
        return NULL;
    }
    tracking->observe = observe;
    tracking->observer = reader;
    return reader;
}

void rs_command_reader_free(struct rs_command_reader *reader)
{
    if (!reader)
        return;
    pthread_mutex_lock(&reader->lock);
    reader->must_end = true;
    pthread_mutex_unlock(&reader->lock);
    eventfd_write(reader->wake, 1);
    pthread_join(reader->thread, NULL);
    release(reader);
}

void rs_command_reader_forget(struct rs_command_reader *reader, uint64_t time)
{
    if (!reader)
        return;
    pthread_mutex_lock(&reader->lock);
    reader->needed_since = time;
    pthread_mutex_unlock(&reader->lock);
}

int rs_command_reader_store(struct rs_command_reader *reader, uint64_t start, uint64_t end, struct rs_header *header,
                            struct rs_error *error)
{
    if (!reader)
        return 0;
    struct rs_buffer section = {0};
    pthread_mutex_lock(&reader->lock);
    rs_command_log_settle(&reader->log, end);
    rs_command_log_write(&reader->log, start, end, &section);
    pthread_mutex_unlock(&reader->lock);
    int result = rs_command_lines_store(header, &section, error);
    rs_buffer_free(&section);
    return result;
}
