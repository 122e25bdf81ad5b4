/* SPDX-License-Identifier: MIT */
/* Keeps one process's functions up to date with its perf map and jitdump. */
#include "symbol/jit.h"

#include <inttypes.h>

/* Set in the epochs of the jitdump's functions. */
#define FROM_DUMP (RS_JIT_FUNCTION_LIMIT * 2)
/* A recorder that tidies has rings waiting, so it leaves the rest of a large file to the next time. */
#define READS_WHEN_TIDYING 32

/* The times have gone into the functions up to `offset`. Of a file that was read to its end, the size is needed. */
static void forget_growth(struct rs_jit_file *file, uint64_t offset, bool at_end)
{
    size_t done = 0;
    while (done + 1 < file->growth.count && (at_end || file->growth.items[done].size <= offset))
        done++;
    if (done)
        memmove(file->growth.items, file->growth.items + done,
                (file->growth.count -= done) * sizeof *file->growth.items);
    file->growth_read = at_end ? file->growth.count : 0;
    file->missed_after = 0;
}

static bool can_read(struct rs_jit_names *jit, const struct rs_jit_files *files, const struct rs_jit_file *file)
{
    if (file->fd < 0 || rs_jit_file_is_intact(files, file))
        return file->fd >= 0;
    if (file->growth_read < file->growth.count)
        rs_problem_set(&jit->problem, "its JIT map changed after it ended, as when another process takes the pid");
    return false;
}

/* These two are true while there is more. */
static bool read_dump(struct rs_jit_names *jit, const struct rs_object_state *state)
{
    struct rs_jit_files *files = state->jit;
    struct rs_jitdump_reader *reader = &jit->dump_reader;
    uint64_t clock_to_date = state->objects->clock_to_date;
    struct rs_error error;
    if (!can_read(jit, files, &files->dump))
        return false;
    if (reader->rewrites != files->dump.rewrites && reader->offset) {
        rs_jitdump_reader_free(reader);
        reader->offset = 0;
        /* The mapping that announced it was of the earlier file. */
        files->clock.announced = 0;
    }
    reader->rewrites = files->dump.rewrites;
    reader->clock = files->clock;
    reader->last_written = clock_to_date ? rs_modified_at(&files->dump.stamp) - clock_to_date : 0;
    int result = rs_jitdump_read(reader, files->dump.fd, (uint64_t)files->dump.stamp.st_size, &jit->dump, &error);
    if (result < 0)
        rs_problem_set(&jit->problem, "%s: %s", files->dump_path, error.message);
    forget_growth(&files->dump, reader->offset, result <= 0);
    return result > 0;
}

static bool read_map(struct rs_jit_names *jit, const struct rs_object_state *state)
{
    struct rs_jit_files *files = state->jit;
    if (!can_read(jit, files, &files->map))
        return false;
    int result =
        rs_perf_map_read(&jit->map_reader, &files->map, files->ended || !state->objects->options.live, &jit->map);
    if (result < 0)
        rs_problem_set(&jit->problem, "cannot read %s: %s", state->public.path, strerror(-result));
    if (result != -ENOMEM)
        forget_growth(&files->map, jit->map_reader.offset, result <= 0);
    return result > 0;
}

static void set_valid_until(struct rs_jit_code *code, uint64_t time)
{
    if (code->valid_until != time)
        rs_jit_code_forget_histories(code);
    code->valid_until = time;
}

static bool read_some(struct rs_jit_names *jit, struct rs_object_state *state)
{
    struct rs_jit_files *files = state->jit;
    pthread_mutex_lock(&state->lock);
    /* Only the map's times come from a file's date. */
    set_valid_until(&jit->map, files->valid_until);
    set_valid_until(&jit->dump, files->valid_until ? files->ended_at : 0);
    jit->map.never_guesses = jit->dump.never_guesses = files->recorded.is_set;
    bool has_more = read_dump(jit, state) || read_map(jit, state);
    if (!has_more)
        jit->version = files->version;
    /* A recording may have more such processes than we may have descriptors. */
    if (!has_more && (files->ended || !state->objects->options.live))
        rs_jit_files_close(files);
    pthread_mutex_unlock(&state->lock);
    return has_more;
}

/* Without the memory for it, all stays as it is. */
static void compact(struct rs_jit_names *jit)
{
    uint64_t since = *jit->needed_since;
    if (!since || jit->is_lent)
        return;
    if (rs_jit_code_has_grown(&jit->map))
        rs_jit_code_compact(&jit->map, since, RS_JIT_MEMORY_LIMIT);
    if (rs_jit_code_has_grown(&jit->dump) && rs_jit_code_compact(&jit->dump, since, RS_JIT_MEMORY_LIMIT) &&
        !rs_jitdump_reindex(&jit->dump_reader, &jit->dump))
        rs_problem_set(&jit->problem, "%s", rs_problem_unknown);
}

static void catch_up(struct rs_jit_names *jit, struct rs_object_state *state, size_t most_reads)
{
    if (jit->version == state->jit->version)
        return;
    /* When live, the recorder polls. */
    if (!state->objects->options.live)
        rs_jit_files_poll(state);
    while (read_some(jit, state) && --most_reads)
        compact(jit);
}

static uint64_t unread_bytes(const struct rs_jit_file *file, uint32_t rewrites, uint64_t offset)
{
    uint64_t size = (uint64_t)file->stamp.st_size;
    return rewrites == file->rewrites ? size - RS_MIN(size, offset) : size;
}

static uint64_t count_unread(const struct rs_jit_names *jit, struct rs_object_state *state)
{
    pthread_mutex_lock(&state->lock);
    uint64_t unread = unread_bytes(&state->jit->map, jit->map_reader.rewrites, jit->map_reader.offset) +
                      unread_bytes(&state->jit->dump, jit->dump_reader.rewrites, jit->dump_reader.offset);
    pthread_mutex_unlock(&state->lock);
    return unread;
}

void rs_jit_read_ahead(struct rs_jit_names *jit, struct rs_object *object)
{
    struct rs_object_state *state = rs_object_state(object);
    if (jit->version != state->jit->version && count_unread(jit, state) <= RS_JIT_READ_SIZE)
        catch_up(jit, state, SIZE_MAX);
}

bool rs_jit_tidy(struct rs_jit_names *jit, struct rs_object *object)
{
    struct rs_object_state *state = rs_object_state(object);
    bool is_behind = jit->version != state->jit->version;
    if (!is_behind && !rs_jit_code_has_grown(&jit->map) && !rs_jit_code_has_grown(&jit->dump))
        return false;
    jit->is_lent = false;
    catch_up(jit, state, READS_WHEN_TIDYING);
    compact(jit);
    return true;
}

bool rs_jit_own_history(struct rs_jit_names *jit, struct rs_object *object, uint64_t address, rs_code_history *history)
{
    catch_up(jit, rs_object_state(object), SIZE_MAX);
    if (!rs_jit_code_history(&jit->dump, address, history))
        return false;
    for (size_t i = 0; i < history->count; i++)
        history->items[i].epoch |= FROM_DUMP;
    bool good = history->count || rs_jit_code_history(&jit->map, address, history);
    jit->is_lent |= history->count > 0;
    return good;
}

const struct rs_jit_function *rs_jit_own_function(const struct rs_jit_names *jit, uint32_t epoch)
{
    const struct rs_jit_code *code = epoch & FROM_DUMP ? &jit->dump : &jit->map;
    uint32_t index = (epoch & ~FROM_DUMP) - 1;
    return index < code->functions.count ? &code->functions.items[index] : NULL;
}

uint32_t rs_jit_own_epoch_at(struct rs_jit_names *jit, struct rs_object *object, uint64_t address, uint64_t time)
{
    catch_up(jit, rs_object_state(object), SIZE_MAX);
    uint32_t epoch = rs_jit_code_at(&jit->dump, address, time);
    return epoch ? epoch | FROM_DUMP : rs_jit_code_at(&jit->map, address, time);
}

void rs_jit_describe_own(const struct rs_jit_names *jit, uint32_t epoch, uint64_t address, struct rs_answer *answer)
{
    rs_jit_code_describe(epoch & FROM_DUMP ? &jit->dump : &jit->map, epoch & ~FROM_DUMP, address, answer);
}

bool rs_jit_has_files(const struct rs_jit_names *jit, struct rs_object *object)
{
    struct rs_object_state *state = rs_object_state(object);
    pthread_mutex_lock(&state->lock);
    bool found = state->problem || jit->problem || jit->map_reader.offset || jit->dump_reader.offset;
    pthread_mutex_unlock(&state->lock);
    return found;
}

static bool has_only_later_lines(const struct rs_jit_code *code)
{
    return code->valid_until && code->functions.count && code->functions.items[0].by > code->valid_until;
}

void rs_jit_problem(const struct rs_jit_names *jit, struct rs_object *object, struct rs_buffer *text)
{
    struct rs_object_state *state = rs_object_state(object);
    bool has_names = jit->map.functions.count || jit->dump.functions.count || jit->inherited.count;
    pthread_mutex_lock(&state->lock);
    if (jit->problem || (!has_names && state->problem))
        rs_buffer_text(text, jit->problem ? jit->problem : state->problem);
    else if (!has_names && jit->map_reader.bad_lines)
        rs_buffer_printf(text, "no line of %s has the form START SIZE NAME", object->path);
    else if (!has_names)
        rs_buffer_printf(
            text,
            "there is no %s; have the runtime write it (node --perf-basic-prof, python -X perf, "
            "java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, from JDK 17), or for a JVM that still runs, "
            "run jcmd %" PRIu32 " Compiler.perfmap",
            object->path, object->pid);
    else if (has_only_later_lines(&jit->map) || has_only_later_lines(&jit->dump))
        rs_buffer_text(text, "it called exec, and the new program overwrote its JIT map before that was read");
    else if (jit->map.known_from > *jit->needed_since || jit->dump.known_from > *jit->needed_since ||
             jit->map.gave_up_live || jit->dump.gave_up_live)
        rs_buffer_printf(text, "the names of its functions outgrew %zu MiB, and the oldest were given up",
                         RS_JIT_MEMORY_LIMIT / RS_MIB);
    else if (jit->map.overused || jit->dump.overused)
        rs_buffer_printf(text, "some addresses held more than %d functions, and only the last of those are named",
                         RS_HISTORY_LIMIT);
    else if (jit->map.untimed_reuse || jit->dump.untimed_reuse)
        rs_buffer_text(text, "some addresses held several functions, and the last is shown since nothing says when; "
                             "record with ringside, or with a jitdump and -k mono");
    pthread_mutex_unlock(&state->lock);
}

void rs_jit_names_free(struct rs_jit_names *jit)
{
    rs_jit_code_free(&jit->dump);
    rs_jit_code_free(&jit->map);
    rs_jitdump_reader_free(&jit->dump_reader);
    rs_map_free(&jit->inherited);
    rs_string_table_free(&jit->inherited_strings);
    free(jit->problem);
}
