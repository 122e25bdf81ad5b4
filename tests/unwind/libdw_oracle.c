/* SPDX-License-Identifier: MIT */
#include "unwind/libdw_oracle.h"

#include <elfutils/libdwfl.h>
#include <err.h>
#include <stdlib.h>

struct oracle {
    Dwfl *dwfl;
    const struct tracee *tracee;
    const struct rs_stack_copy *stack;
    uint64_t *addresses;
    size_t count, room;
};

/* Older releases of libdw know nothing of pointer authentication. */
static uint64_t without_signature(const struct oracle *oracle, uint64_t value)
{
    return oracle->tracee->arch == RS_UNWIND_ARM64 ? value << 16 >> 16 : value;
}

static pid_t next_thread(Dwfl *dwfl RS_UNUSED, void *context, void **thread_context)
{
    bool is_first = !*thread_context;
    *thread_context = context;
    return is_first ? ((struct oracle *)context)->tracee->pid : 0;
}

static bool read_memory(Dwfl *dwfl RS_UNUSED, Dwarf_Addr address, Dwarf_Word *value, void *context)
{
    struct oracle *oracle = context;
    if (!rs_stack_read(oracle->stack, address, value))
        return false;
    *value = without_signature(oracle, *value);
    return true;
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
    struct oracle *oracle = context;
    uint64_t values[RS_REGISTER_COUNT];
    for (size_t i = 0; i < RS_COUNT_OF(values); i++)
        values[i] = without_signature(oracle, oracle->tracee->dwarf[i]);
    dwfl_thread_state_register_pc(thread, oracle->tracee->pc);
    return dwfl_thread_state_registers(thread, 0, oracle->tracee->arch == RS_UNWIND_ARM64 ? 32 : 17, values);
}

static int no_debug_file(Dwfl_Module *module RS_UNUSED, void **user RS_UNUSED, const char *name RS_UNUSED,
                         Dwarf_Addr base RS_UNUSED, const char *file RS_UNUSED, const char *link RS_UNUSED,
                         GElf_Word checksum RS_UNUSED, char **found RS_UNUSED)
{
    return -1;
}

struct oracle *oracle_new(const struct tracee *tracee)
{
    static const Dwfl_Callbacks files = {.find_elf = dwfl_linux_proc_find_elf, .find_debuginfo = no_debug_file};
    static const Dwfl_Thread_Callbacks threads = {
        .next_thread = next_thread, .memory_read = read_memory, .set_initial_registers = set_registers};
    struct oracle *oracle = calloc(1, sizeof *oracle);
    if (!oracle || !(oracle->dwfl = dwfl_begin(&files)))
        errx(1, "out of memory");
    oracle->tracee = tracee;
    bool reported = tracee->arch == RS_UNWIND_ARM64
                        ? dwfl_report_elf(oracle->dwfl, "program", tracee->program, -1, 0, true) != NULL
                        : dwfl_linux_proc_report(oracle->dwfl, tracee->pid) == 0;
    if (!reported || dwfl_report_end(oracle->dwfl, NULL, NULL) ||
        !dwfl_attach_state(oracle->dwfl, NULL, tracee->pid, &threads, oracle))
        errx(1, "libdw: %s", dwfl_errmsg(-1));
    return oracle;
}

void oracle_free(struct oracle *oracle)
{
    if (oracle)
        dwfl_end(oracle->dwfl);
    free(oracle);
}

static int add_frame(Dwfl_Frame *frame, void *context)
{
    struct oracle *oracle = context;
    if (oracle->count == oracle->room || !dwfl_frame_pc(frame, &oracle->addresses[oracle->count], NULL))
        return DWARF_CB_ABORT;
    oracle->count++;
    return DWARF_CB_OK;
}

size_t oracle_unwind(struct oracle *oracle, const struct rs_stack_copy *stack, uint64_t *addresses, size_t room)
{
    *oracle = (struct oracle){oracle->dwfl, oracle->tracee, stack, addresses, 0, room};
    dwfl_getthread_frames(oracle->dwfl, oracle->tracee->pid, add_frame, oracle);
    return oracle->count;
}
