/* SPDX-License-Identifier: MIT */
#include "merge/profiles.h"

#include "base/error.h"
#include "base/map.h"
#include "profile/tables.h"

struct adder {
    struct rs_profile *sum;
    struct rs_map modules, stacks; /* to an index plus 1 */
    struct rs_index functions, threads;
    struct rs_row_table table;
    /* The sum's index for each of the present part's. */
    RS_VECTOR(uint32_t) module_of, function_of, stack_of, thread_of;
};

bool rs_profile_keep_jit_names(struct rs_profile *profile)
{
    for (size_t i = 0; i < profile->functions.count; i++) {
        struct rs_profile_function *function = &profile->functions.items[i];
        const char **strings[] = {&function->name, &function->raw_name, &function->file};
        for (size_t at = 0; function->kind == RS_CODE_JIT && at < RS_COUNT_OF(strings); at++)
            if (*strings[at] && !(*strings[at] = rs_string_table_intern(&profile->strings, *strings[at])))
                return false;
    }
    return true;
}

static uint32_t add_module(struct adder *adder, const struct rs_profile_module *module)
{
    /* The name of a module with no object is a literal. */
    uintptr_t key = module->object ? (uintptr_t)module->object : (uintptr_t)module->name;
    struct rs_map_entry *entry = rs_map_insert(&adder->modules, key);
    if (!entry)
        return RS_NONE;
    if (!entry->value) {
        entry->value = adder->sum->modules.count + 1;
        return rs_vector_push(&adder->sum->modules, *module) ? (uint32_t)entry->value - 1 : RS_NONE;
    }
    struct rs_profile_module *known = &adder->sum->modules.items[entry->value - 1];
    known->samples += module->samples;
    known->unnamed_samples += module->unnamed_samples;
    known->unnamed_addresses = RS_MAX(known->unnamed_addresses, module->unnamed_addresses);
    return (uint32_t)entry->value - 1;
}

static uint32_t add_function(struct adder *adder, struct rs_profile_function function)
{
    struct rs_profile *sum = adder->sum;
    function.module = adder->module_of.items[function.module];
    if (!(function.name = rs_string_table_intern(&sum->strings, function.name)))
        return RS_NONE;
    function.raw_name = function.named ? function.raw_name : function.name;
    uint64_t hash = rs_hash_pair((uintptr_t)function.name, rs_hash_pair(function.module, function.start));
    struct rs_probe probe = rs_index_probe(&adder->functions, hash);
    for (uint32_t id; (id = rs_index_next(&adder->functions, &probe)) != RS_NONE;) {
        const struct rs_profile_function *known = &sum->functions.items[id];
        if (known->name == function.name && known->module == function.module && known->start == function.start &&
            known->inlined == function.inlined)
            return id;
    }
    uint32_t id = rs_index_append(&adder->functions, hash, &sum->functions, function);
    return id != RS_NONE && rs_vector_push(&sum->frames, (struct rs_profile_frame){.function = id}) ? id : RS_NONE;
}

static uint32_t add_stack(struct adder *adder, struct rs_profile_stack stack)
{
    stack.frame = adder->function_of.items[stack.frame];
    stack.parent = stack.parent == RS_NONE ? RS_NONE : adder->stack_of.items[stack.parent];
    struct rs_map_entry *entry = rs_map_insert(&adder->stacks, (uint64_t)stack.parent << 32 | stack.frame);
    if (entry && !entry->value && rs_vector_push(&adder->sum->stacks, stack))
        entry->value = adder->sum->stacks.count;
    return entry ? (uint32_t)entry->value - 1 : RS_NONE;
}

static uint32_t add_thread(struct adder *adder, struct rs_profile_thread thread)
{
    struct rs_profile *sum = adder->sum;
    if (!(thread.comm = rs_string_table_intern(&sum->strings, thread.comm)) ||
        !(thread.process = rs_string_table_intern(&sum->strings, thread.process)))
        return RS_NONE;
    uint64_t hash = rs_hash_pair((uintptr_t)thread.comm, rs_thread_key(&thread));
    struct rs_probe probe = rs_index_probe(&adder->threads, hash);
    for (uint32_t id; (id = rs_index_next(&adder->threads, &probe)) != RS_NONE;) {
        const struct rs_profile_thread *known = &sum->threads.items[id];
        if (known->pid == thread.pid && rs_thread_key(known) == rs_thread_key(&thread) && known->comm == thread.comm)
            return id;
    }
    return rs_index_append(&adder->threads, hash, &sum->threads, thread);
}

static bool add_row(struct adder *adder, const struct rs_profile *part, const struct rs_profile_row *row)
{
    struct rs_profile_context context = part->contexts.items[row->context];
    context.thread = adder->thread_of.items[context.thread];
    context.waker = context.waker == RS_NONE ? RS_NONE : adder->thread_of.items[context.waker];
    uint32_t found = rs_row_table_row(&adder->table, rs_row_table_context(&adder->table, &context),
                                      adder->stack_of.items[row->stack]);
    if (found == RS_NONE)
        return false;
    adder->table.rows.items[found].samples += row->samples;
    adder->table.rows.items[found].period += row->period;
    return true;
}

static void add_account(struct rs_profile_account *sum, const struct rs_profile_account *part)
{
    sum->samples += part->samples;
    sum->lost += part->lost;
    sum->lost_records += part->lost_records;
    sum->throttles += part->throttles;
    sum->trace_gaps += part->trace_gaps;
    sum->throttled_time += part->throttled_time;
    sum->damaged_records += part->damaged_records;
    sum->stacks += part->stacks;
    sum->truncated += part->truncated;
    for (size_t i = 0; i < RS_STACK_END_SLOTS; i++)
        sum->stack_ends[i] += part->stack_ends[i];
    sum->sampled_time += part->sampled_time;
    sum->unsampled_processes += part->unsampled_processes;
    sum->waits += part->waits;
    sum->waits_without_stack += part->waits_without_stack;
    sum->waits_with_borrowed_stack += part->waits_with_borrowed_stack;
    sum->has_switches |= part->has_switches;
    sum->first_time = sum->first_time ? sum->first_time : part->first_time;
    sum->last_time = RS_MAX(sum->last_time, part->last_time);
}

static bool add_events(struct rs_profile *sum, const struct rs_profile *part)
{
    for (size_t i = 0; i < part->events.count; i++) {
        const struct rs_profile_event *event = &part->events.items[i];
        if (i == sum->events.count) {
            if (!rs_vector_push(&sum->events, *event))
                return false;
            continue;
        }
        rs_event_add(&sum->events.items[i], event);
    }
    if (!sum->events.items[sum->main_event].all_samples)
        sum->main_event = part->main_event;
    return true;
}

static bool add_part(struct adder *adder, const struct rs_profile *part)
{
    bool ok = rs_vector_reserve(&adder->module_of, part->modules.count) &&
              rs_vector_reserve(&adder->function_of, part->functions.count) &&
              rs_vector_reserve(&adder->stack_of, part->stacks.count) &&
              rs_vector_reserve(&adder->thread_of, part->threads.count);
    for (size_t i = 0; ok && i < part->modules.count; i++)
        ok = (adder->module_of.items[i] = add_module(adder, &part->modules.items[i])) != RS_NONE;
    for (size_t i = 0; ok && i < part->functions.count; i++)
        ok = (adder->function_of.items[i] = add_function(adder, part->functions.items[i])) != RS_NONE;
    for (size_t i = 0; ok && i < part->stacks.count; i++)
        ok = (adder->stack_of.items[i] = add_stack(adder, part->stacks.items[i])) != RS_NONE;
    for (size_t i = 0; ok && i < part->threads.count; i++)
        ok = (adder->thread_of.items[i] = add_thread(adder, part->threads.items[i])) != RS_NONE;
    for (size_t i = 0; ok && i < part->rows.count; i++)
        ok = add_row(adder, part, &part->rows.items[i]);
    adder->sum->filter = part->filter;
    adder->sum->matches |= part->matches;
    add_account(&adder->sum->account, &part->account);
    return ok && add_events(adder->sum, part);
}

struct rs_profile *rs_profile_sum(struct rs_profile *const *parts, size_t count, struct rs_error *error)
{
    struct adder adder = {.sum = malloc(sizeof *adder.sum)};
    bool ok = adder.sum != NULL;
    if (ok) {
        *adder.sum = (struct rs_profile){parts[0]->header, parts[0]->symbolizer, .main_event = parts[0]->main_event,
                                         .wall_event = parts[0]->wall_event, .labels = parts[0]->labels};
        for (size_t i = 0; ok && i < count; i++)
            ok = add_part(&adder, parts[i]);
        rs_vector_move(&adder.sum->contexts, &adder.table.contexts);
        rs_vector_move(&adder.sum->rows, &adder.table.rows);
    }
    rs_row_table_free(&adder.table);
    rs_map_free(&adder.modules);
    rs_map_free(&adder.stacks);
    rs_index_free(&adder.functions);
    rs_index_free(&adder.threads);
    rs_vector_free(&adder.module_of);
    rs_vector_free(&adder.function_of);
    rs_vector_free(&adder.stack_of);
    rs_vector_free(&adder.thread_of);
    if (ok)
        return adder.sum;
    rs_profile_free(adder.sum);
    (void)rs_fail_memory(error);
    return NULL;
}
