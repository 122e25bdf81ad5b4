/* SPDX-License-Identifier: MIT */
#include "output/text/script/hardware_names.h"

#include <elf.h>
#include <stdio.h>

#include "profile/hardware/data_source.h"

void rs_put_data_source(struct rs_buffer *out, uint64_t source)
{
    static const char *const titles[RS_ACCESS_FACT_COUNT] = {"|OP ", "|LVL ", "|SNP ", "|TLB ", "|LCK ", "|BLK  "};
    for (enum rs_access_fact fact = 0; fact < RS_ACCESS_FACT_COUNT; fact++) {
        rs_buffer_text(out, titles[fact]);
        rs_put_access_fact(out, source, fact);
    }
}

struct rs_branch_facts rs_describe_branch(const struct perf_branch_entry *branch)
{
    static const char *const types[15] = {"",         "COND", "UNCOND",  "IND",    "CALL",
                                          "IND_CALL", "RET",  "SYSCALL", "SYSRET", "COND_CALL",
                                          "COND_RET", "ERET", "IRQ",     "SERROR", "NO_TX"};
    static const char *const extended[16] = {"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1",
                                             "ARCH_2",     "ARCH_3",     "ARCH_4",     "ARCH_5"};
    static const char *const speculation[4] = {"-", "SPEC_WRONG_PATH", "NON_SPEC_CORRECT_PATH", "SPEC_CORRECT_PATH"};
    const char *type = branch->type < RS_COUNT_OF(types) ? types[branch->type] : extended[branch->new_type];
    return (struct rs_branch_facts){
        .prediction = (char)(branch->mispred     ? 'M'
                             : branch->predicted ? 'P'
                                                 : '-'),
        .in_transaction = branch->in_tx,
        .aborted = branch->abort,
        .cycles = branch->cycles,
        .type = type ? type : "",
        .speculation = speculation[branch->spec],
    };
}

struct rs_register_name rs_register_name(uint32_t machine, unsigned number)
{
    static const char x86[][6] = {"AX", "BX",    "CX", "DX", "SI", "DI", "BP", "SP",
                                  "IP", "FLAGS", "CS", "SS", "DS", "ES", "FS", "GS"};
    static const char arm64[][3] = {"lr", "sp", "pc"}, arm[][3] = {"fp", "ip", "sp", "lr", "pc"};
    bool is_x86 = machine == EM_X86_64 || machine == EM_386;
    struct rs_register_name name;
    if (is_x86 && number < RS_COUNT_OF(x86))
        snprintf(name.text, sizeof name.text, "%s", x86[number]);
    else if (is_x86 && (number < 24 || number >= 32))
        snprintf(name.text, sizeof name.text, number < 24 ? "R%u" : "XMM%u",
                 number < 24 ? number - 8 : (number - 32) / 2 % 16);
    else if (machine == EM_AARCH64 && number >= 30 && number <= 32)
        snprintf(name.text, sizeof name.text, "%s", arm64[number - 30]);
    else if (machine == EM_ARM && number >= 11 && number <= 15)
        snprintf(name.text, sizeof name.text, "%s", arm[number - 11]);
    else
        snprintf(name.text, sizeof name.text, "%c%u", machine == EM_AARCH64 ? 'x' : 'r', number % 64);
    return name;
}
