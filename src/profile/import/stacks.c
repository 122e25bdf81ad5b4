/* SPDX-License-Identifier: MIT */
#include "profile/import/stacks.h"

#include "base/text.h"

const char *rs_import_text(struct rs_import *import, const char *text, size_t length)
{
    uint32_t id = rs_string_table_id(&import->strings, text, strnlen(text, length));
    return id == RS_NONE ? NULL : import->strings.strings.items[id];
}

uint32_t rs_import_thread(struct rs_import *import, struct rs_profile_thread thread)
{
    uint64_t hash = rs_hash_pair(rs_hash_pair((uintptr_t)thread.comm, (uintptr_t)thread.process),
                                 rs_hash_pair((uint32_t)thread.pid, (uint32_t)thread.tid));
    struct rs_probe probe = rs_index_probe(&import->thread_index, hash);
    for (uint32_t id; (id = rs_index_next(&import->thread_index, &probe)) != RS_NONE;) {
        const struct rs_profile_thread *known = &import->threads.items[id];
        if (known->comm == thread.comm && known->process == thread.process && known->pid == thread.pid &&
            known->tid == thread.tid)
            return id;
    }
    return rs_index_append(&import->thread_index, hash, &import->threads, thread);
}

uint32_t rs_import_add(struct rs_import *import, struct rs_profile_context context, uint32_t stack, uint64_t samples,
                       uint64_t period)
{
    context.cpu = context.waker = RS_NONE;
    uint32_t row = rs_row_table_row(&import->table, rs_row_table_context(&import->table, &context), stack);
    if (row == RS_NONE)
        return RS_NONE;
    import->table.rows.items[row].samples += samples;
    import->table.rows.items[row].period += period;
    import->events.items[context.event].all_samples += samples;
    import->events.items[context.event].all_period += period;
    return row;
}

enum rs_code_kind rs_import_kind(const char *name, enum rs_code_kind usual)
{
    static const char *const markers[] = {"[truncated]", "[inferred]",   "[blocked]",    "[runnable]",
                                          "[unsampled]", RS_STEAL_FRAME, RS_PROBE_FRAME, NULL};
    return name[0] == '[' && rs_is_one_of(name, markers) ? RS_CODE_MARKER : usual;
}

int rs_import_check_size(const struct rs_import *import, struct rs_error *error)
{
    if (import->tree.nodes.count <= RS_MOST_IMPORTED_NODES && import->table.rows.count <= RS_MOST_IMPORTED_ROWS &&
        import->labels.sets.nodes.count <= RS_MOST_IMPORTED_NODES)
        return 0;
    return rs_fail(error, E2BIG, "%s has too many distinct stacks: the most is %d, of %d calls in all", import->name,
                   RS_MOST_IMPORTED_ROWS, RS_MOST_IMPORTED_NODES);
}
