/* SPDX-License-Identifier: MIT */
#include "profile/hardware/data_source.h"

#include <linux/perf_event.h>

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

void rs_put_access_fact(struct rs_buffer *out, uint64_t source, enum rs_access_fact fact)
{
    uint64_t operation = source & 31, tlb = source >> PERF_MEM_TLB_SHIFT, lock = source >> PERF_MEM_LOCK_SHIFT;
    uint64_t snoop = (source >> PERF_MEM_SNOOP_SHIFT & 31) | (source >> PERF_MEM_SNOOPX_SHIFT & 3) << 5;
    uint64_t blocked = source >> PERF_MEM_BLK_SHIFT;
    switch (fact) {
    case RS_ACCESS_OPERATION:
        if (!put_bits(out, operation & -operation, NAMES("N/A", "LOAD", "STORE", "PFETCH", "EXEC"), ""))
            rs_buffer_text(out, "No");
        break;
    case RS_ACCESS_LEVEL:
        put_level(out, source);
        break;
    case RS_ACCESS_SNOOP:
        if (!put_bits(out, snoop, NAMES("N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer"), " or "))
            rs_buffer_text(out, "N/A");
        break;
    case RS_ACCESS_TLB:
        if (!put_bits(out, tlb >> 3, NAMES("L1", "L2", "Walker", "Fault"), " or "))
            rs_buffer_text(out, "N/A");
        put_bits(out, tlb >> 1, NAMES(" hit", " miss"), "");
        break;
    case RS_ACCESS_LOCK:
        rs_buffer_text(out, lock & PERF_MEM_LOCK_NA ? "N/A" : lock & PERF_MEM_LOCK_LOCKED ? "Yes" : "No");
        break;
    default:
        if ((blocked & PERF_MEM_BLK_NA) || !put_bits(out, blocked >> 1, NAMES("Data", "Addr"), " "))
            rs_buffer_text(out, "N/A");
    }
}

enum rs_transfer rs_transfer_of(uint64_t source)
{
    uint64_t level = source >> PERF_MEM_LVL_SHIFT, number = source >> PERF_MEM_LVLNUM_SHIFT & 15;
    bool is_modified = source & PERF_MEM_S(SNOOP, HITM);
    if (!(source & PERF_MEM_OP_LOAD) || !(is_modified || source & PERF_MEM_S(SNOOPX, PEER)))
        return RS_TRANSFER_NONE;
    /* Newer kernels may give the level as a number alone. AMD calls a neighbour's cache both L3 and remote. */
    bool has_bits = level >> 3 & 0x7ff, is_remote = source & PERF_MEM_S(REMOTE, REMOTE);
    bool is_near =
        (level & PERF_MEM_LVL_HIT) && (has_bits ? (level & (PERF_MEM_LVL_L2 | PERF_MEM_LVL_L3)) != 0
                                                : (number >= PERF_MEM_LVLNUM_L2 && number <= PERF_MEM_LVLNUM_L4) ||
                                                      number == PERF_MEM_LVLNUM_ANY_CACHE);
    if (is_near && !is_remote)
        return is_modified ? RS_TRANSFER_LOCAL_HITM : RS_TRANSFER_LOCAL_PEER;
    if (is_remote || level & (PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2))
        return is_modified ? RS_TRANSFER_REMOTE_HITM : RS_TRANSFER_REMOTE_PEER;
    return RS_TRANSFER_NONE;
}
