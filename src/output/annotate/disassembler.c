/* SPDX-License-Identifier: MIT */
#include "output/annotate/disassembler.h"

#include <capstone.h>
#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct rs_disassembler {
    void *library;
    __typeof__(cs_open) *open;
    __typeof__(cs_close) *close;
    __typeof__(cs_option) *option;
    __typeof__(cs_disasm) *disassemble;
    __typeof__(cs_free) *free;
    csh handle;
    size_t fixed_size;
};

static bool find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static int start(struct rs_disassembler *self, uint16_t machine, bool intel_syntax, struct rs_error *error)
{
    if (machine != EM_X86_64 && machine != EM_386 && machine != EM_AARCH64)
        return rs_fail(error, ENOTSUP, "only x86 and arm64 code is disassembled");
    char name[32];
    snprintf(name, sizeof name, "libcapstone.so.%d", CS_API_MAJOR);
    if (!(self->library = dlopen(name, RTLD_LAZY | RTLD_LOCAL)) || !find(self->library, "cs_open", &self->open) ||
        !find(self->library, "cs_close", &self->close) || !find(self->library, "cs_option", &self->option) ||
        !find(self->library, "cs_disasm", &self->disassemble) || !find(self->library, "cs_free", &self->free))
        return rs_fail(error, ENOENT, "%s cannot be loaded; install capstone", name);
    bool is_arm = machine == EM_AARCH64;
    cs_mode mode = is_arm ? CS_MODE_ARM : machine == EM_386 ? CS_MODE_32 : CS_MODE_64;
    if (self->open(is_arm ? CS_ARCH_ARM64 : CS_ARCH_X86, mode, &self->handle) != CS_ERR_OK)
        return rs_fail(error, ENOTSUP, "this build of capstone lacks the architecture");
    self->fixed_size = is_arm ? 4 : 0;
    self->option(self->handle, CS_OPT_DETAIL, CS_OPT_ON);
    if (!is_arm && !intel_syntax)
        self->option(self->handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
    return 0;
}

struct rs_disassembler *rs_disassembler_new(uint16_t machine, bool intel_syntax, struct rs_error *error)
{
    struct rs_disassembler *disassembler = calloc(1, sizeof *disassembler);
    if ((disassembler ? start(disassembler, machine, intel_syntax, error) : rs_fail_memory(error)) == 0)
        return disassembler;
    rs_disassembler_free(disassembler);
    return NULL;
}

void rs_disassembler_free(struct rs_disassembler *disassembler)
{
    if (disassembler && disassembler->handle)
        disassembler->close(&disassembler->handle);
    if (disassembler && disassembler->library)
        dlclose(disassembler->library);
    free(disassembler);
}

/* A direct branch has its target as the last operand, a bare number. */
static uint64_t target_of(const cs_insn *instruction)
{
    const cs_detail *detail = instruction->detail;
    if (!memchr(detail->groups, CS_GRP_JUMP, detail->groups_count) &&
        !memchr(detail->groups, CS_GRP_CALL, detail->groups_count))
        return 0;
    const char *space = strrchr(instruction->op_str, ' '), *operand = space ? space + 1 : instruction->op_str;
    char *end;
    uint64_t target = strtoull(operand + (*operand == '#'), &end, 0);
    return *end ? 0 : target;
}

bool rs_disassemble(struct rs_disassembler *disassembler, const uint8_t *code, size_t size, uint64_t address,
                    struct rs_decoded *decoded)
{
    cs_insn *instruction;
    *decoded = (struct rs_decoded){.size = disassembler->fixed_size};
    if (!disassembler->disassemble(disassembler->handle, code, size, address, 1, &instruction))
        return false;
    decoded->size = instruction->size;
    decoded->target = target_of(instruction);
    snprintf(decoded->text, sizeof decoded->text, "%-*s%s%s", *instruction->op_str ? 7 : 0, instruction->mnemonic,
             *instruction->op_str ? " " : "", instruction->op_str);
    disassembler->free(instruction, 1);
    return true;
}
