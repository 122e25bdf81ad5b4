/* SPDX-License-Identifier: MIT */
#include "capture/file.h"

#include "base/clock.h"
#include "capture/channel.h"
#include "capture/describe.h"
#include "capture/lock_namer.h"
#include "pipeline/frames.h"
#include "profile/heap/records.h"
#include "profile/roles.h"
#include "symbol/names_section.h"
#include "symbol/variables.h"

/* A round lets readers sort in little memory. It spans enough time to hold any record that comes late. */
#define ROUND_BYTES (256 * RS_KIB)
#define ROUND_TIME (20 * RS_MILLISECOND)
#define SEEN_STACKS 8192
#define SEVERAL_BUILDS UINT64_MAX

struct rs_capture_file {
    struct rs_header header;
    struct rs_writer *writer;
    struct rs_names_builder *names;
    uint64_t names_since;
    struct rs_lock_namer locks;
    struct rs_variables variables;
    struct rs_variable_sites sites;
    RS_VECTOR(struct rs_object *) used; /* by index; NULL for an object that no sample uses */
    struct rs_map spent;                /* by the hash of a path: of the build id of objects that were let go */
    struct rs_map losses;               /* by event: the sum of its LOST records */
    struct rs_map wait_ids;             /* of the events that only serve wall time or the heap */
    uint64_t wait_samples;
    bool past_preamble;
    uint64_t round_time, round_bytes;
    uint64_t seen[SEEN_STACKS]; /* hashes of a chain and its spaces, whose addresses were noted */
};

static int find_wait_ids(struct rs_capture_file *file, struct rs_error *error)
{
    struct rs_heap_events heap;
    if (rs_heap_find_events(&file->header, &heap) && !rs_map_insert(&file->wait_ids, rs_event_id_in_file(heap.changes)))
        return rs_fail_memory(error);
    for (size_t i = 0; i < file->header.events.count; i++) {
        enum rs_event_role role = rs_describe_event(&file->header, i).role;
        if ((role == RS_ROLE_WAIT || role == RS_ROLE_WAKE) && file->header.events.items[i].ids.count &&
            !rs_map_insert(&file->wait_ids, file->header.events.items[i].ids.items[0]))
            return rs_fail_memory(error);
    }
    return 0;
}

struct rs_capture_file *rs_capture_file_open(const struct rs_capture_file_settings *settings, struct rs_error *error)
{
    struct rs_capture_file *file = rs_new(sizeof *file, error);
    if (!file)
        return NULL;
    file->names_since = settings->names_since;
    file->locks.symbolizer = settings->symbolizer;
    if (rs_header_copy(&file->header, settings->header, error) < 0 || find_wait_ids(file, error) < 0 ||
        (settings->symbolizer &&
         !(file->names = rs_names_builder_new(settings->symbolizer, settings->names_in_background, error))) ||
        !(file->writer = rs_writer_open(&file->header, &settings->writer, error))) {
        rs_capture_file_close(file);
        return NULL;
    }
    return file;
}

void rs_capture_file_close(struct rs_capture_file *file)
{
    if (!file)
        return;
    rs_writer_close(file->writer);
    rs_names_builder_free(file->names);
    rs_lock_namer_free(&file->locks);
    rs_variables_free(&file->variables);
    rs_header_free(&file->header);
    rs_vector_free(&file->used);
    rs_map_free(&file->spent);
    rs_map_free(&file->losses);
    rs_map_free(&file->wait_ids);
    free(file);
}

void rs_capture_file_discard(struct rs_capture_file *file)
{
    if (!file)
        return;
    rs_writer_discard(file->writer);
    file->writer = NULL;
    rs_capture_file_close(file);
}

struct rs_header *rs_capture_file_header(struct rs_capture_file *file)
{
    return &file->header;
}

struct rs_writer *rs_capture_file_writer(struct rs_capture_file *file)
{
    return file->writer;
}

uint64_t rs_capture_file_samples(struct rs_capture_file *file)
{
    uint64_t all = rs_writer_totals(file->writer).samples;
    return all - RS_MIN(all, file->wait_samples);
}

static bool count_loss(struct rs_capture_file *file, const struct perf_event_header *record)
{
    struct rs_record decoded;
    const struct rs_layout *layout = &file->header.events.items[0].layout;
    if (record->type != PERF_RECORD_LOST || rs_record_decode(layout, record, &decoded, NULL) < 0)
        return true;
    uint32_t event = rs_header_event_of_id(&file->header, decoded.lost.id);
    struct rs_map_entry *sum = rs_map_insert(&file->losses, event == RS_NONE ? 0 : event);
    if (sum)
        sum->value += decoded.lost.count;
    return sum != NULL;
}

int rs_capture_file_add(struct rs_capture_file *file, const struct perf_event_header *record, uint64_t time,
                        struct rs_error *error)
{
    if (!count_loss(file, record))
        return rs_fail_memory(error);
    int result = 0;
    if (time && !file->past_preamble) {
        file->past_preamble = true;
        result = rs_writer_end_preamble(file->writer, error);
    } else if (file->round_bytes >= ROUND_BYTES && time >= file->round_time + ROUND_TIME) {
        file->round_time = time;
        file->round_bytes = 0;
        result = rs_writer_end_round(file->writer, error);
    }
    file->round_bytes += record->size;
    file->wait_samples += file->wait_ids.count && record->type == PERF_RECORD_SAMPLE &&
                          rs_map_find(&file->wait_ids, rs_record_id(&file->header.events.items[0].layout, record));
    return result < 0 ? result : rs_writer_add(file->writer, record, record->size, error);
}

int rs_capture_file_use(struct rs_capture_file *file, struct rs_object *object, uint64_t offset, struct rs_error *error)
{
    while (file->used.count <= object->index)
        if (!rs_vector_push(&file->used, NULL))
            return rs_fail_memory(error);
    file->used.items[object->index] = object;
    return file->names && rs_names_builder_add(file->names, object, offset) < 0 ? rs_fail_memory(error) : 0;
}

int rs_capture_file_use_lock(struct rs_capture_file *file, const struct rs_task *task, const struct rs_sample *sample,
                             struct rs_error *error)
{
    bool begins_wait = (sample->fields & PERF_SAMPLE_ADDR) && rs_map_find(&file->wait_ids, sample->id);
    return !file->names || !begins_wait || rs_lock_namer_see(&file->locks, task, sample) ? 0 : rs_fail_memory(error);
}

static int use_address(struct rs_capture_file *file, const struct rs_chain_frame *frame, struct rs_error *error)
{
    return frame->mapping ? rs_capture_file_use(file, frame->mapping->object, frame->offset, error) : 0;
}

static int use_branches(struct rs_capture_file *file, const struct rs_staged *staged, struct rs_error *error)
{
    int result = 0;
    for (size_t i = 0; result == 0 && i < 2 * (size_t)staged->sample.branch_count; i++) {
        const struct perf_branch_entry *branch = &staged->sample.branches[i / 2];
        uint64_t address = i % 2 ? branch->to : branch->from;
        uint16_t mode = rs_space_find(staged->task.user, address) ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL;
        struct rs_chain_frame frame = rs_locate(&staged->task, mode, address);
        result = use_address(file, &frame, error);
    }
    return result;
}

static int use_data(struct rs_capture_file *file, const struct rs_staged *staged, struct rs_error *error)
{
    uint64_t address = staged->sample.addr;
    if (!file->names || !address || !(staged->sample.fields & PERF_SAMPLE_DATA_SRC))
        return 0;
    const struct rs_mapping *kernel = rs_space_find(staged->task.kernel, address);
    if (kernel && kernel->object->kind == RS_OBJECT_KERNEL && !rs_space_find(staged->task.user, address))
        return rs_capture_file_use(file, kernel->object, address, error);
    struct rs_variable_site site = rs_variable_site_of(&file->sites, staged->task.user, address);
    bool is_found;
    if (!rs_variables_note(&file->variables, file->locks.symbolizer, site, &is_found))
        return rs_fail_memory(error);
    /* A reader needs the file's build id, though no sample may fall in its code. */
    return is_found ? rs_capture_file_use(file, site.file, site.code_offset, error) : 0;
}

static int use_sample(struct rs_capture_file *file, const struct rs_staged *staged, struct rs_error *error)
{
    const struct rs_sample *sample = &staged->sample;
    uint64_t spaces = rs_hash_pair(rs_space_serial(staged->task.user), rs_space_serial(staged->task.kernel));
    uint64_t hash = rs_hash_bytes(sample->callchain, sample->callchain_count * sizeof *sample->callchain,
                                  rs_hash_pair(spaces, sample->ip));
    int result = use_branches(file, staged, error);
    if (result == 0)
        result = use_data(file, staged, error);
    if (result == 0)
        result = rs_capture_file_use_lock(file, &staged->task, sample, error);
    if (result < 0 || file->seen[hash % SEEN_STACKS] == hash)
        return result;
    file->seen[hash % SEEN_STACKS] = hash;

    struct rs_chain_frame frame = rs_locate(&staged->task, sample->misc, sample->ip);
    struct rs_chain_reader chain =
        rs_chain_read(&staged->task, sample->misc, sample->callchain, sample->callchain_count);
    do
        result = use_address(file, &frame, error);
    while (result == 0 && rs_chain_next(&chain, &frame));
    return result;
}

int rs_capture_file_take(struct rs_capture_file *file, const struct rs_staged *staged, struct rs_error *error)
{
    int result = rs_capture_file_add(file, staged->record, staged->time, error);
    return result == 0 && staged->record->type == PERF_RECORD_SAMPLE ? use_sample(file, staged, error) : result;
}

int rs_capture_file_describe(struct rs_capture_file *file, const struct rs_machine *machine, struct rs_error *error)
{
    struct rs_buffer records = {0};
    struct rs_description description = {&records, &file->header.events.items[0]};
    int result = rs_describe_machine(&description, machine) < 0 ? rs_fail_memory(error) : 0;
    if (result == 0 && records.size)
        result = rs_writer_add(file->writer, records.data, records.size, error);
    rs_buffer_free(&records);
    return result;
}

static uint64_t hash_path(const struct rs_object *object)
{
    return rs_hash_bytes(object->path, strlen(object->path), 0);
}

static uint64_t hash_build(struct rs_binary_id id)
{
    return rs_hash_bytes(id.bytes, sizeof id.bytes, 0) | 1;
}

static bool let_go(struct rs_capture_file *file, struct rs_object *object)
{
    struct rs_map_entry *entry = rs_map_insert(&file->spent, hash_path(object));
    if (!entry)
        return false;
    uint64_t build = hash_build(rs_object_build_id(object));
    entry->value = entry->value && entry->value != build ? SEVERAL_BUILDS : build;
    return !file->names || rs_names_builder_let_go(file->names, object);
}

void rs_capture_file_mark(struct rs_capture_file *file)
{
    for (size_t i = 0; i < file->used.count; i++) {
        struct rs_object *object = file->used.items[i];
        if (object && rs_object_is_spent(object) && let_go(file, object))
            file->used.items[i] = NULL;
        else if (object)
            rs_object_mark(object);
    }
}

static int compare_paths(const void *a, const void *b)
{
    const struct rs_object *first = *(struct rs_object *const *)a, *second = *(struct rs_object *const *)b;
    return first && second ? strcmp(first->path, second->path) : !first - !second;
}

/* The table goes by path alone, so a path that stood for two builds is left to the ids in its mappings. */
static int add_build_ids(struct rs_capture_file *file, struct rs_error *error)
{
    rs_vector_sort(&file->used, compare_paths);
    struct rs_object **objects = file->used.items;
    int result = 0;
    for (size_t first = 0, end; result == 0 && first < file->used.count && objects[first]; first = end) {
        struct rs_object *object = objects[first];
        struct rs_binary_id id = rs_object_build_id(object);
        for (end = first + 1; end < file->used.count && compare_paths(&objects[first], &objects[end]) == 0; end++) {
            struct rs_binary_id other = rs_object_build_id(objects[end]);
            id.size = rs_binary_id_equal(&id, &other) ? id.size : 0;
        }
        const struct rs_map_entry *spent = rs_map_find(&file->spent, hash_path(object));
        id.size = spent && spent->value != hash_build(id) ? 0 : id.size;
        bool in_kernel = object->kind == RS_OBJECT_KERNEL || object->kind == RS_OBJECT_MODULE;
        if (id.size)
            result = rs_header_add_build_id(&file->header, object->path,
                                            in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER, id.bytes,
                                            id.size, error);
    }
    return result;
}

static int add_names(struct rs_capture_file *file, struct rs_error *error)
{
    struct rs_buffer section = {0};
    int result = rs_names_builder_write(file->names, file->names_since, &section, error);
    if (result >= 0)
        result =
            rs_header_set_section(&file->header, RS_SECTION_NAMES, RS_NAMES_VERSION, section.data, section.size, error);
    rs_buffer_free(&section);
    return result;
}

/* perf takes its figure of lost samples from these. With no time, they are not mistaken for further loss. */
static int add_loss_totals(struct rs_capture_file *file, struct rs_error *error)
{
    struct rs_buffer records = {0};
    int result = 0;
    for (size_t i = 0; result == 0 && i < file->header.events.count; i++) {
        const struct rs_map_entry *sum = rs_map_find(&file->losses, i);
        struct rs_description description = {&records, &file->header.events.items[i]};
        struct rs_record total = {.type = PERF_RECORD_LOST_SAMPLES, .lost.count = sum ? sum->value : 0};
        if (total.lost.count && rs_describe_record(&description, &total, 0, 0) < 0)
            result = rs_fail_memory(error);
    }
    if (result == 0 && records.size)
        result = rs_writer_add(file->writer, records.data, records.size, error);
    rs_buffer_free(&records);
    return result;
}

int rs_capture_file_finish(struct rs_capture_file *file, struct rs_error *error)
{
    int result = add_loss_totals(file, error);
    /* The records are safe before the slow part begins. */
    if (result >= 0)
        result = rs_writer_flush(file->writer, error);
    if (result >= 0 && file->names)
        result = add_names(file, error);
    if (result >= 0)
        result = rs_lock_names_write(&file->header, &file->locks.entries, error);
    if (result >= 0)
        result = rs_variables_write(&file->variables, &file->header, error);
    if (result >= 0)
        result = add_build_ids(file, error);
    return result < 0 ? result : rs_writer_finish(file->writer, error);
}
