/* SPDX-License-Identifier: MIT */
#include "output/diff/gate.h"

static struct rs_gate check(const struct rs_diff *diff, const char *function, struct rs_change change, double limit)
{
    struct rs_gate gate = {RS_GATE_PASS, function, rs_diff_percent(diff, rs_change_delta(change)),
                           rs_diff_percent(diff, change.noise), limit};
    if (gate.growth > limit && rs_change_verdict(change) > 0)
        gate.result = RS_GATE_FAIL;
    else if (gate.noise > limit && gate.growth + gate.noise > limit)
        gate.result = RS_GATE_UNSURE;
    return gate;
}

struct rs_gate rs_gate_check(const struct rs_diff *diff, struct rs_gate_limits limits)
{
    double limit = limits.total < 0 ? limits.any : limits.any < 0 ? limits.total : RS_MIN(limits.any, limits.total);
    struct rs_gate total = check(diff, NULL, diff->total, limit), worst = {RS_GATE_PASS};
    total.result = diff->shares ? RS_GATE_PASS : total.result;
    for (size_t i = 0; limits.any >= 0 && i < diff->rows.count; i++) {
        struct rs_gate row = check(diff, diff->rows.items[i].name, diff->rows.items[i].change, limits.any);
        /* Where the total can speak, a function raises doubt only if it seems to have passed the limit. */
        if (row.result == RS_GATE_UNSURE && !diff->shares && row.growth <= limits.any)
            continue;
        worst = row.result > worst.result ? row : worst;
    }
    /* Work that moved to another function is no loss when the whole gained more than the limit. */
    if (rs_change_verdict(diff->total) < 0 && -total.growth > limits.any) {
        bool is_excused = worst.result == RS_GATE_FAIL;
        worst.result = total.result = RS_GATE_PASS;
        return is_excused ? worst : total;
    }
    return worst.result == RS_GATE_FAIL || worst.result > total.result ? worst : total;
}
