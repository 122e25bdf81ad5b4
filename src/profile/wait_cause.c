/* SPDX-License-Identifier: MIT */
#include "profile/wait_cause.h"

#include <elf.h>

#include "base/clock.h"
#include "pipeline/frames.h"
#include "profile/syscalls.h"
#include "profile/totals.h"
#include "symbol/symbolizer.h"

/* The parts of a stored `weight`, from its low end. */
enum {
    NUMBER_SHIFT = 0, /* plus one */
    OPERATION_SHIFT = 16,
    READ_TIME_SHIFT = 32, /* in READ_TIME_UNIT */
    REASON_SHIFT = 48,
    HAS_ARGUMENTS_SHIFT = 55,
    MARK_SHIFT = 56,
    MARK = 0x57,
};

#define READ_TIME_UNIT (8 * RS_MICROSECOND)

static const struct {
    const char *name;
    const char *syscalls;  /* between spaces */
    const char *functions; /* how the names of the kernel's begin */
} reasons[RS_WAIT_REASON_COUNT] = {
    [RS_WAIT_LOCK] = {"lock", "futex futex_wait futex_waitv flock fcntl semop semtimedop",
                      "futex_ __futex_ rwsem_down_ __mutex_lock rt_mutex_ percpu_rwsem_wait"},
    [RS_WAIT_DISK] = {"disk", "fsync fdatasync sync syncfs sync_file_range msync io_getevents io_pgetevents",
                      "io_schedule jbd2_ wait_transaction_locked xlog_ folio_wait_ wait_on_page_ __wait_on_buffer "
                      "submit_bio_wait blk_ balance_dirty_pages wb_wait_for_completion"},
    [RS_WAIT_NETWORK] =
        {"network or pipe",
         "accept accept4 connect recvfrom recvmsg recvmmsg sendto sendmsg sendmmsg msgrcv msgsnd "
         "mq_timedreceive mq_timedsend",
         "pipe_ anon_pipe_ fifo_ sock_ sk_ __skb_wait_ unix_ tcp_ inet_ eventfd_ tty_ n_tty_ rpc_wait_"},
    [RS_WAIT_SLEEP] = {"sleep", "nanosleep clock_nanosleep pause rt_sigsuspend rt_sigtimedwait",
                       "do_nanosleep timerfd_read signalfd_read"},
    [RS_WAIT_CHILD] = {"child", "wait4 waitid vfork clone clone3", "do_wait"},
    [RS_WAIT_PAGE_FAULT] = {"page fault", "",
                            "handle_mm_fault asm_exc_page_fault exc_page_fault do_page_fault do_mem_abort"},
    [RS_WAIT_POLL] = {"poll", "poll ppoll select pselect6 epoll_wait epoll_pwait epoll_pwait2 io_uring_enter",
                      "ep_poll do_sys_poll do_select inotify_read"},
};

const char *rs_wait_reason_name(enum rs_wait_reason reason)
{
    return reason < RS_WAIT_REASON_COUNT ? reasons[reason].name : NULL;
}

/* The length of the first of `words` with which `name` begins, or with `whole` that it equals; or 0. */
static size_t match(const char *words, const char *name, bool whole)
{
    for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] != '\0'))
        if (strncmp(name, words, length) == 0 && (!whole || !name[length]))
            return length;
    return 0;
}

enum rs_wait_reason rs_wait_reason_of_syscall(const char *name)
{
    for (enum rs_wait_reason reason = RS_WAIT_LOCK; name && reason < RS_WAIT_REASON_COUNT; reason++)
        if (match(reasons[reason].syscalls, name, true))
            return reason;
    return RS_WAIT_UNKNOWN;
}

static enum rs_wait_reason reason_of_function(const char *name)
{
    for (enum rs_wait_reason reason = RS_WAIT_LOCK; reason < RS_WAIT_REASON_COUNT; reason++)
        if (match(reasons[reason].functions, name, false))
            return reason;
    return RS_WAIT_UNKNOWN;
}

static const char *syscall_of_function(const char *name)
{
    /* An entry point that ends in a jump leaves only its helper on the stack. */
    size_t prefix = match("__x64_sys_ __arm64_sys_ __ia32_sys_ __do_sys_ __se_sys_ ksys_ __sys_", name, false);
    if (match("do_readv do_writev", name, true))
        prefix = strlen("do_");
    if (!prefix)
        return NULL;
    name += prefix;
    /* As in newfstat, which user space knows without the "new". */
    const char *found = rs_syscall_find(name, strcspn(name, "."));
    return found || strncmp(name, "new", 3) != 0 ? found : rs_syscall_find(name + 3, strcspn(name + 3, "."));
}

struct rs_kernel_frame {
    const char *syscall;
    enum rs_wait_reason reason;
    enum rs_wait_reason syscall_reason;
};

static const struct rs_kernel_frame *look_up(struct rs_wait_reader *reader, const struct rs_chain_frame *frame)
{
    struct rs_map_entry *entry = rs_map_insert(&reader->frames, frame->address);
    if (!entry || entry->pointer)
        return entry ? entry->pointer : NULL;
    struct rs_symbol symbol;
    if (rs_symbolize(reader->symbolizer, frame->mapping->object, 0, frame->offset, RS_SYMBOLIZE_RAW, &symbol) < 0)
        return NULL;
    const char *name = symbol.function.raw_name ? symbol.function.raw_name : "";
    struct rs_kernel_frame *known = entry->pointer = malloc(sizeof *known);
    if (known) {
        *known = (struct rs_kernel_frame){syscall_of_function(name), reason_of_function(name)};
        known->syscall_reason = rs_wait_reason_of_syscall(known->syscall);
    }
    return known;
}

/* The innermost frame that tells a reason is believed, unless a page fault led to it. */
static bool read_kernel_frames(struct rs_wait_reader *reader, const struct rs_pipeline_item *item,
                               struct rs_wait_cause *cause)
{
    struct rs_chain_reader chain = rs_chain_read(&item->task, item->record->misc, item->chain, item->chain_length);
    enum rs_wait_reason of_syscall = RS_WAIT_UNKNOWN;
    for (struct rs_chain_frame frame; rs_chain_next(&chain, &frame) && frame.cpumode == PERF_RECORD_MISC_KERNEL;) {
        if (!frame.mapping)
            continue;
        const struct rs_kernel_frame *known = look_up(reader, &frame);
        if (!known)
            return false;
        if (!cause->reason || known->reason == RS_WAIT_PAGE_FAULT)
            cause->reason = known->reason;
        if (known->syscall) {
            cause->syscall = known->syscall;
            of_syscall = known->syscall_reason;
        }
    }
    cause->reason = cause->reason ? cause->reason : of_syscall;
    return true;
}

bool rs_wait_cause_read(struct rs_wait_reader *reader, const struct rs_pipeline_item *item, struct rs_wait_cause *cause)
{
    struct rs_sample sample;
    *cause = (struct rs_wait_cause){0};
    if (rs_sample_decode(&reader->header->events.items[item->layout_event].layout, item->record, &sample, NULL) < 0)
        return true;
    reader->machine = reader->machine ? reader->machine : rs_syscall_machine(reader->header);
    rs_wait_cause_store_registers(&sample, reader->machine);
    uint64_t word = sample.weight;
    if (word >> MARK_SHIFT == MARK) {
        unsigned reason = word >> REASON_SHIFT & 0x7f;
        *cause = (struct rs_wait_cause){
            .syscall = rs_syscall_name(reader->machine, (word >> NUMBER_SHIFT & UINT16_MAX) - 1),
            .argument = sample.addr,
            .operation = (uint16_t)(word >> OPERATION_SHIFT),
            .has_arguments = word >> HAS_ARGUMENTS_SHIFT & 1,
            .reason = reason < RS_WAIT_REASON_COUNT ? reason : RS_WAIT_UNKNOWN,
            .read_time = (word >> READ_TIME_SHIFT & UINT16_MAX) * READ_TIME_UNIT,
        };
    }
    bool ok = read_kernel_frames(reader, item, cause);
    cause->has_arguments &= cause->syscall != NULL;
    return ok;
}

void rs_wait_reader_free(struct rs_wait_reader *reader)
{
    rs_map_free_objects(&reader->frames);
    rs_map_free_objects(&reader->by_stack);
}

bool rs_wait_cause_keep(struct rs_wait_reader *reader, uint32_t stack, const struct rs_wait_cause *cause)
{
    struct rs_wait_cause *kept = rs_map_object(&reader->by_stack, stack, sizeof *kept);
    if (kept)
        *kept = (struct rs_wait_cause){cause->syscall, .reason = cause->reason};
    return kept != NULL;
}

struct rs_wait_cause rs_wait_cause_lend(const struct rs_wait_reader *reader, uint32_t stack)
{
    const struct rs_wait_cause *kept = rs_map_pointer(&reader->by_stack, stack);
    return kept ? *kept : (struct rs_wait_cause){0};
}

bool rs_wait_cause_label(struct rs_totals *totals, const struct rs_wait_cause *cause, bool is_blocked, uint32_t *labels)
{
    const char *reason = is_blocked ? rs_wait_reason_name(cause->reason) : NULL;
    return (!reason || rs_totals_label(totals, labels, (struct rs_label){"reason", reason})) &&
           (!cause->syscall || rs_totals_label(totals, labels, (struct rs_label){"syscall", cause->syscall}));
}

/* As asm/perf_regs.h numbers them: rdi and rsi, or x0 and x1. A call leaves them alone until it returns. */
static unsigned argument_register(uint32_t elf_machine, unsigned position)
{
    return elf_machine == EM_X86_64 ? 5 - position : position;
}

uint64_t rs_wait_registers(uint32_t elf_machine)
{
    if (elf_machine != EM_X86_64 && elf_machine != EM_AARCH64)
        return 0;
    return UINT64_C(1) << argument_register(elf_machine, 0) | UINT64_C(1) << argument_register(elf_machine, 1);
}

void rs_wait_cause_store(struct rs_sample *sample, int64_t number, const struct rs_wait_cause *cause)
{
    uint64_t read_time = RS_MIN((cause->read_time + READ_TIME_UNIT - 1) / READ_TIME_UNIT, UINT16_MAX);
    sample->addr = cause->argument;
    sample->weight = (uint64_t)MARK << MARK_SHIFT | (uint64_t)cause->has_arguments << HAS_ARGUMENTS_SHIFT |
                     (uint64_t)cause->reason << REASON_SHIFT | read_time << READ_TIME_SHIFT |
                     (uint64_t)cause->operation << OPERATION_SHIFT |
                     (number >= 0 && number < UINT16_MAX ? (uint64_t)number + 1 : 0) << NUMBER_SHIFT;
}

void rs_wait_cause_store_registers(struct rs_sample *sample, uint32_t elf_machine)
{
    uint64_t first, second;
    if (!(sample->fields & PERF_SAMPLE_WEIGHT))
        sample->weight = 0;
    if (sample->weight >> MARK_SHIFT != MARK && (sample->fields & PERF_SAMPLE_REGS_USER) &&
        sample->user_regs.abi == PERF_SAMPLE_REGS_ABI_64 && rs_wait_registers(elf_machine) &&
        rs_regs_get(&sample->user_regs, argument_register(elf_machine, 0), &first) &&
        rs_regs_get(&sample->user_regs, argument_register(elf_machine, 1), &second))
        rs_wait_cause_store(sample, -1, &(struct rs_wait_cause){NULL, first, (uint16_t)second, .has_arguments = true});
}
