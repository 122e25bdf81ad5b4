/* SPDX-License-Identifier: MIT */
#include "unwind/rule.h"

#include "object/object.h"
#include "unwind/go.h"
#include "unwind/infer.h"
#include "unwind/row.h"

static ssize_t read_code(void *object, uint64_t offset, void *bytes, size_t size)
{
    return rs_object_read_code(object, offset, bytes, size, NULL);
}

void rs_code_open(struct rs_code *code, struct rs_object *object)
{
    code->read = read_code;
    code->file = object;
    code->window_start = code->window_size = 0;
}

bool rs_rule_entry(struct rs_object *object, uint64_t offset, bool exact, struct rs_fde *fde, uint64_t *address)
{
    /* The last instruction of a function may be a call, so a return address is looked up within the call. */
    const struct rs_object_frames *frames = rs_object_frames(object);
    return frames && rs_object_address_of(object, offset - !exact, address) &&
           rs_frame_table_find(frames->table, *address, fde);
}

static bool starts_function(struct rs_object *object, uint64_t offset)
{
    struct rs_fde fde;
    uint64_t address;
    return rs_rule_entry(object, offset, true, &fde, &address) && fde.start == address;
}

/* False when a register is anywhere but in itself or in a slot of the frame. */
static bool reduce_place(const struct rs_row *row, unsigned number, int32_t *offset)
{
    bool saved = row->places[number] == RS_PLACE_AT_OFFSET;
    *offset = saved ? row->numbers[number] : 0;
    return saved ? *offset != 0 : row->places[number] == RS_PLACE_UNCHANGED;
}

/* Some functions save every register. Those that call __builtin_eh_return save just a few more than usual. */
static bool saves_exception_registers(const struct rs_arch *arch, const struct rs_row *row)
{
    const uint32_t scratch = arch->exception_registers | 1 << 4;
    uint32_t saved = 0;
    for (unsigned number = 0; number <= 4; number++)
        saved |= (uint32_t)(row->places[number] == RS_PLACE_AT_OFFSET) << number;
    return arch->exception_registers && (saved & scratch) == arch->exception_registers;
}

static enum rs_rule_kind reduce(const struct rs_arch *arch, const struct rs_fde *fde, uint64_t address,
                                struct rs_rule *rule)
{
    struct rs_row row;
    if (!rs_row_at(fde, address, &row))
        return RS_RULE_DAMAGED;
    if (row.places[fde->return_register] == RS_PLACE_UNDEFINED)
        return RS_RULE_ROOT;
    rule->in_unwinder = saves_exception_registers(arch, &row);
    rule->cfa_from_fp = row.cfa_register == arch->fp;
    if (rule->in_unwinder || arch->is_32_bit)
        return RS_RULE_GENERAL;
    /* Go says what is always so: that the caller's stack pointer is the CFA. */
    bool plain_sp = row.places[arch->sp] == RS_PLACE_UNCHANGED ||
                    (row.places[arch->sp] == RS_PLACE_IS_OFFSET && !row.numbers[arch->sp]);
    if (fde->is_signal_frame || fde->return_register != arch->return_register || row.cfa_is_expression || !plain_sp ||
        (row.cfa_register != arch->sp && row.cfa_register != arch->fp) ||
        !reduce_place(&row, arch->fp, &rule->fp_offset) ||
        !reduce_place(&row, arch->return_register, &rule->return_address_offset))
        return RS_RULE_GENERAL;
    rule->cfa_offset = row.cfa_offset;
    return RS_RULE_OFFSETS;
}

static bool is_entry_code(const struct rs_arch *arch, struct rs_object *object, struct rs_code *code, uint64_t offset)
{
    uint64_t entry = rs_object_frames(object)->entry;
    return entry && rs_object_offset_of(object, entry, &entry) && rs_is_entry_code(arch, code, entry, offset);
}

static bool follows_call(const struct rs_arch *arch, struct rs_code *code, uint64_t offset)
{
    uint64_t target;
    return arch->call_before(code, offset, &target) != RS_CALL_NONE;
}

/* The roots that no unwind data declares. */
static bool is_root(const struct rs_arch *arch, struct rs_object *object, struct rs_code *code, uint64_t offset,
                    struct rs_rule *rule)
{
    if (arch->ends_thread(code, offset))
        return true;
    /* makecontext has a coroutine return to the first instruction of a function. */
    rule->not_called = !follows_call(arch, code, offset) && starts_function(object, offset);
    return rule->not_called;
}

static void describe_bare_code(const struct rs_arch *arch, struct rs_object *object, struct rs_code *code,
                               uint64_t offset, bool exact, struct rs_rule *rule)
{
    if (!exact && is_root(arch, object, code, offset, rule))
        rule->kind = RS_RULE_ROOT;
    else if (!rs_infer_rule(arch, code, offset, exact, rule))
        rule->kind = is_entry_code(arch, object, code, offset) ? RS_RULE_ROOT : RS_RULE_NO_DATA;
}

/* Such code is not decoded. The dynamic linker makes its calls within a few bytes of its entry point. */
static enum rs_rule_kind kind_of_bare_32_bit(struct rs_object *object, uint64_t offset, bool exact)
{
    uint64_t entry = rs_object_frames(object)->entry;
    return !exact && entry && rs_object_offset_of(object, entry, &entry) && offset - entry < 80 ? RS_RULE_ROOT
                                                                                                : RS_RULE_NO_DATA;
}

struct rs_rule rs_rule_for(const struct rs_arch *arch, struct rs_object *object, uint64_t offset, bool exact)
{
    if (object->kind != RS_OBJECT_FILE && object->kind != RS_OBJECT_VDSO)
        return (struct rs_rule){.kind = object->kind == RS_OBJECT_JIT ? RS_RULE_JIT : RS_RULE_NO_FILE};
    const struct rs_object_frames *frames = rs_object_frames(object);
    if (!frames)
        return (struct rs_rule){.kind = RS_RULE_NO_FILE};
    if (frames->machine != arch->elf_machine || frames->address_size != (arch->is_32_bit ? 4 : 8))
        return (struct rs_rule){.kind = RS_RULE_OTHER_ARCH};

    struct rs_rule rule;
    if (!arch->is_32_bit && rs_go_rule(arch, object, offset, exact, &rule))
        return rule;

    struct rs_fde fde;
    uint64_t address;
    bool described = rs_rule_entry(object, offset, exact, &fde, &address);
    rule = (struct rs_rule){.in_go =
                                frames->is_go && (described ? fde.in_debug_frame : !rs_frame_table_go(frames->table))};
    if (described)
        rule.kind = reduce(arch, &fde, address, &rule);
    if (arch->is_32_bit)
        return (struct rs_rule){.kind = described ? rule.kind : kind_of_bare_32_bit(object, offset, exact),
                                .has_no_record = true};

    /* Reading code costs a system call, which ordinary frames are spared. */
    struct rs_code code;
    rs_code_open(&code, object);
    bool is_frameless = described && rule.kind == RS_RULE_OFFSETS && !rule.cfa_offset;
    if (exact && (!described || is_frameless))
        rule.follows_clone = arch->follows_clone(&code, offset);
    if (described && !fde.is_signal_frame && !rule.in_go) {
        /* The start of one function may be the end of another. */
        if (!exact && address + 1 == fde.end && starts_function(object, offset) && !follows_call(arch, &code, offset))
            return (struct rs_rule){.kind = RS_RULE_ROOT, .not_called = true};
        return rule;
    }
    if (arch->is_signal_trampoline(&code, offset))
        return (struct rs_rule){.kind = RS_RULE_SIGNAL, .not_called = true};
    if (!described)
        describe_bare_code(arch, object, &code, offset, exact, &rule);
    else if (rule.in_go && !exact && arch->ends_thread(&code, offset))
        rule.kind = RS_RULE_ROOT;
    return rule;
}

enum rs_call_site rs_call_site_of(const struct rs_arch *arch, struct rs_object *object, uint64_t offset)
{
    struct rs_code code;
    uint64_t target;
    rs_code_open(&code, object);
    enum rs_call call = arch->call_before(&code, offset, &target);
    if (call != RS_CALL_DIRECT)
        return call == RS_CALL_NONE ? RS_SITE_NO_CALL : RS_SITE_INDIRECT;
    if (arch->is_32_bit)
        return RS_SITE_DIRECT;
    /* A PLT may have an entry that starts at the target, but passes the call on to code that has none. */
    struct rs_instruction first;
    arch->decode(&code, target, &first);
    return first.flow != RS_FLOW_LEAVE && starts_function(object, target) ? RS_SITE_DIRECT_TO_DESCRIBED
                                                                          : RS_SITE_DIRECT;
}

unsigned rs_effect_of(const struct rs_arch *arch, struct rs_object *object, uint64_t offset)
{
    struct rs_code code;
    struct rs_instruction instruction;
    rs_code_open(&code, object);
    arch->decode(&code, offset, &instruction);
    if (instruction.flow == RS_FLOW_NEXT || instruction.flow == RS_FLOW_CALL)
        return (instruction.flow == RS_FLOW_CALL ? RS_EFFECT_CALLS : RS_EFFECT_GOES_ON) + instruction.length;
    return instruction.returns ? RS_EFFECT_RETURNS : RS_EFFECT_KEEPS_FRAME;
}

bool rs_is_dead_end(const struct rs_arch *arch, struct rs_object *object, uint64_t offset)
{
    struct rs_code code;
    struct rs_instruction instruction;
    rs_code_open(&code, object);
    for (unsigned count = 0; count < 8; count++, offset += instruction.length) {
        arch->decode(&code, offset, &instruction);
        if (instruction.flow != RS_FLOW_NEXT && instruction.flow != RS_FLOW_CALL)
            break;
    }
    return instruction.flow == RS_FLOW_TRAP || (instruction.flow == RS_FLOW_JUMP && instruction.target == offset);
}
