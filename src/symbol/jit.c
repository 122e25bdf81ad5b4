/* SPDX-License-Identifier: MIT */
#include "symbol/jit.h"

/* Set in the epochs of the jitdump's functions. */
#define FROM_DUMP (RS_JIT_FUNCTION_LIMIT * 2)

/* The times have gone into the functions. Only the size is still needed. */
static void forget_growth(struct rs_jit_file *file)
{
    if (file->growth.count > 1) {
        file->growth.items[0] = file->growth.items[file->growth.count - 1];
        file->growth.count = 1;
    }
    file->growth_read = file->growth.count;
    file->missed_after = 0;
}

static void read_files(struct rs_jit_names *jit, const struct rs_object_state *state)
{
    const struct rs_jit_files *files = state->jit;
    struct rs_error error;
    if ((files->map.fd >= 0 && !rs_jit_file_is_intact(files, &files->map)) ||
        (files->dump.fd >= 0 && !rs_jit_file_is_intact(files, &files->dump))) {
        rs_problem_set(&jit->problem, "its JIT map changed after it ended, as when another process takes the pid");
        return;
    }
    jit->dump_reader.announced = files->dump_mapped;
    if (files->dump.fd >= 0 &&
        rs_jitdump_read(&jit->dump_reader, files->dump.fd, (uint64_t)files->dump.stamp.st_size, &jit->dump, &error) < 0)
        rs_problem_set(&jit->problem, "%s: %s", files->dump_path, error.message);
    bool finished = files->ended || !state->objects->options.live;
    int result = rs_perf_map_read(&jit->map_reader, &files->map, finished, &jit->map);
    if (result < 0)
        rs_problem_set(&jit->problem, "cannot read %s: %s", state->public.path, strerror(-result));
    else
        forget_growth(&state->jit->map);
    forget_growth(&state->jit->dump);
}

static void catch_up(struct rs_jit_names *jit, struct rs_object_state *state)
{
    if (jit->version == state->jit->version)
        return;
    /* When live, the recorder polls. */
    if (!state->objects->options.live)
        rs_jit_files_poll(state);
    pthread_mutex_lock(&state->lock);
    jit->version = state->jit->version;
    read_files(jit, state);
    /* A recording may have more such processes than we may have descriptors. */
    if (!state->objects->options.live)
        rs_jit_files_close(state->jit);
    pthread_mutex_unlock(&state->lock);
}

bool rs_jit_history(struct rs_jit_names *jit, struct rs_object *object, uint64_t address, rs_code_history *history)
{
    catch_up(jit, rs_object_state(object));
    if (!rs_jit_code_history(&jit->dump, address, history))
        return false;
    for (size_t i = 0; i < history->count; i++)
        history->items[i].epoch |= FROM_DUMP;
    return history->count || rs_jit_code_history(&jit->map, address, history);
}

void rs_jit_describe_code(const struct rs_jit_names *jit, uint32_t epoch, uint64_t address, struct rs_answer *answer)
{
    rs_jit_code_describe(epoch & FROM_DUMP ? &jit->dump : &jit->map, epoch & ~FROM_DUMP, address, answer);
}

void rs_jit_problem(const struct rs_jit_names *jit, struct rs_object *object, struct rs_buffer *text)
{
    struct rs_object_state *state = rs_object_state(object);
    bool has_names = jit->map.functions.count || jit->dump.functions.count;
    pthread_mutex_lock(&state->lock);
    if (jit->problem || (!has_names && state->problem))
        rs_buffer_text(text, jit->problem ? jit->problem : state->problem);
    else if (!has_names && jit->map_reader.bad_lines)
        rs_buffer_printf(text, "no line of %s has the form START SIZE NAME", object->path);
    else if (!has_names)
        rs_buffer_printf(text,
                         "there is no %s; have the runtime write it (node --perf-basic-prof, python -X perf, "
                         "java -XX:+DumpPerfMapAtExit)",
                         object->path);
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
    free(jit->problem);
}
