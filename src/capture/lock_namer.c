/* SPDX-License-Identifier: MIT */
#include "capture/lock_namer.h"

#include <ringside/record.h>

#include "object/object.h"
#include "profile/syscalls.h"
#include "profile/wait_cause.h"
#include "symbol/variables.h"

/* Futexes on the heap come and go. */
#define MOST_SEEN 65536
#define MOST_ENTRY_BYTES (4 * RS_MIB)

bool rs_lock_namer_see(struct rs_lock_namer *namer, const struct rs_task *task, const struct rs_sample *sample)
{
    /* Which call it is takes the kernel's names to tell, so any first argument that may be a futex is tried. */
    struct rs_sample with_cause = *sample;
    rs_wait_cause_store_registers(&with_cause, rs_syscall_machine(NULL));
    uint64_t address = with_cause.weight ? with_cause.addr : 0;
    uint64_t key = rs_hash_pair(rs_hash_pair(sample->pid, rs_space_serial(task->user)), address);
    if (address <= UINT16_MAX || address % sizeof(uint32_t) || rs_map_find(&namer->seen, key) ||
        namer->entries.size > MOST_ENTRY_BYTES)
        return true;
    if (namer->seen.count >= MOST_SEEN)
        rs_map_free(&namer->seen);
    const struct rs_mapping *code = rs_code_of_variable(task->user, address);
    struct rs_lock_name name = {sample->pid, address};
    if (!rs_map_insert(&namer->seen, key) ||
        (code && rs_symbolize_variable(namer->symbolizer, code->object, code->offset, address - code->start,
                                       &name.variable, &name.offset) < 0))
        return false;
    if (!name.variable)
        return true;
    /* Every new mapping makes a new space. */
    key = rs_hash_bytes(name.variable, strlen(name.variable), rs_hash_pair(name.pid, address));
    if (!rs_map_find(&namer->seen, key))
        rs_lock_names_add(&namer->entries, name);
    return rs_map_insert(&namer->seen, key) && !namer->entries.failed;
}

void rs_lock_namer_free(struct rs_lock_namer *namer)
{
    rs_map_free(&namer->seen);
    rs_buffer_free(&namer->entries);
}
