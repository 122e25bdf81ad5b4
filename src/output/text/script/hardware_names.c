/* SPDX-License-Identifier: MIT */
#include "output/text/script/hardware_names.h"

#include <elf.h>
#include <stdio.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Joins the names of the bits that are set, lowest first. Returns whether there was one. */
static bool put_bits(struct rs_buffer *out, uint64_t bits, const char *const *names, const char *between)
{
    bool any = false;
    for (; *names; names++, bits >>= 1) {
        if (bits & 1) {
            rs_buffer_text(out, any ? between : "");
            rs_buffer_text(out, *names);
            any = true;
        }
    }
    return any;
}

static void put_level(struct rs_buffer *out, uint64_t source)
{
    static const char *const numbered[16] = {NULL,
                                             "L1",
                                             "L2",
                                             "L3",
                                             "L4",
                                             "L2 MHB",
                                             "Memory-side Cache",
                                             "Unknown level 7",
                                             "Uncached",
                                             "CXL",
                                             "I/O",
                                             "Any cache",
                                             "LFB/MAB",
                                             "RAM",
                                             "PMEM",
                                             NULL};
    static const char *const hops[8] = {NULL, "core, same node", "node, same socket", "socket, same board", "board"};
    uint64_t bits = source >> PERF_MEM_LVL_SHIFT;
    const char *number = numbered[source >> PERF_MEM_LVLNUM_SHIFT & 15], *hop = hops[source >> PERF_MEM_HOPS_SHIFT & 7];
    const char *outcome = bits & PERF_MEM_LVL_HIT ? "hit" : bits & PERF_MEM_LVL_MISS ? "miss" : "";
    if (number)
        rs_buffer_printf(out, "%s%s%s%s %s", source >> PERF_MEM_REMOTE_SHIFT & 1 ? "Remote " : "", hop ? hop : "",
                         hop ? " " : "", number, outcome);
    else if (put_bits(out, bits >> 3,
                      NAMES("L1", "LFB/MAB", "L2", "L3", "Local RAM", "Remote RAM (1 hop)", "Remote RAM (2 hops)",
                            "Remote Cache (1 hop)", "Remote Cache (2 hops)", "I/O", "Uncached"),
                      " or "))
        rs_buffer_printf(out, " %s", outcome);
    else
        rs_buffer_text(out, "N/A");
}

void rs_put_data_source(struct rs_buffer *out, uint64_t source)
{
    uint64_t operation = source & 31, tlb = source >> PERF_MEM_TLB_SHIFT, lock = source >> PERF_MEM_LOCK_SHIFT;
    uint64_t snoop = (source >> PERF_MEM_SNOOP_SHIFT & 31) | (source >> PERF_MEM_SNOOPX_SHIFT & 3) << 5;
    uint64_t blocked = source >> PERF_MEM_BLK_SHIFT;
    rs_buffer_text(out, "|OP ");
    if (!put_bits(out, operation & -operation, NAMES("N/A", "LOAD", "STORE", "PFETCH", "EXEC"), ""))
        rs_buffer_text(out, "No");
    rs_buffer_text(out, "|LVL ");
    put_level(out, source);
    rs_buffer_text(out, "|SNP ");
    if (!put_bits(out, snoop, NAMES("N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer"), " or "))
        rs_buffer_text(out, "N/A");
    rs_buffer_text(out, "|TLB ");
    if (!put_bits(out, tlb >> 3, NAMES("L1", "L2", "Walker", "Fault"), " or "))
        rs_buffer_text(out, "N/A");
    put_bits(out, tlb >> 1, NAMES(" hit", " miss"), "");
    rs_buffer_printf(out, "|LCK %s|BLK ", lock & PERF_MEM_LOCK_NA ? "N/A" : lock & PERF_MEM_LOCK_LOCKED ? "Yes" : "No");
    if ((blocked & PERF_MEM_BLK_NA) || !put_bits(out, blocked >> 1, NAMES(" Data", " Addr"), ""))
        rs_buffer_text(out, " N/A");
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
