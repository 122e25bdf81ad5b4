/* SPDX-License-Identifier: MIT */
#include "output/common/label_keys.h"

#include "output/hardware/field_keys.h"
#include "profile/hardware/hardware.h"
#include "profile/processes.h"

static const struct rs_label_key keys[] = {
    {"cmdline", "Command line", &rs_command_line_analyser},
    {"label:"},
    {"mode", "Mode", &rs_mode_analyser},
    {"reason", "Reason", NULL, true},
    {"syscall", "System call", NULL, true},

    {"dso_from", "Source Shared Object", &rs_branch_analyser, .plain_heading = "From file"},
    {"dso_to", "Target Shared Object", &rs_branch_analyser, .plain_heading = "To file"},
    {"symbol_from", "Source Symbol", &rs_branch_analyser, .form = RS_FORM_PLACE, "From"},
    {"symbol_to", "Target Symbol", &rs_branch_analyser, .form = RS_FORM_PLACE, "To"},
    {"addr_from", "Source Address", &rs_branch_analyser, .form = RS_FORM_PLACE, "From address"},
    {"addr_to", "Target Address", &rs_branch_analyser, .form = RS_FORM_PLACE, "To address"},
    {"srcline_from", "From Source:Line", &rs_branch_analyser, .plain_heading = "From line"},
    {"srcline_to", "To Source:Line", &rs_branch_analyser, .plain_heading = "To line"},
    {"mispredict", "Branch Mispredicted", &rs_branch_analyser, .plain_heading = "Mispredicted"},
    {"in_tx", "Branch in transaction", &rs_branch_analyser},
    {"abort", "Transaction abort", &rs_branch_analyser},
    {"cycles", "Basic Block Cycles", &rs_branch_analyser, .plain_heading = "Cycles"},

    {"operation", "Operation", &rs_access_analyser},
    {"mem", "Memory access", &rs_access_analyser, .plain_heading = "Served by"},
    {"snoop", "Snoop", &rs_access_analyser},
    {"tlb", "TLB access", &rs_access_analyser},
    {"locked", "Locked", &rs_access_analyser},
    {"blocked", "Blocked", &rs_access_analyser},
    {"variable", "Data", &rs_access_analyser},
    {"symbol_daddr", "Data Symbol", &rs_access_analyser, .form = RS_FORM_PLACE},
    {"dso_daddr", "Data Object", &rs_access_analyser},
    {"dcacheline", "Data Cacheline", &rs_access_analyser, .form = RS_FORM_PLACE},
    {"phys_daddr", "Data Physical Address", &rs_access_analyser, .form = RS_FORM_PLACE},
    {"data_page_size", "Data Page Size", &rs_access_analyser},

    {"local_weight", "Local Weight", &rs_weight_analyser},
    {"weight", "Weight", &rs_weight_analyser, .form = RS_FORM_SUMMED},
    {"local_ins_lat", "Local INSTR Latency", &rs_weight_analyser},
    {"ins_lat", "INSTR Latency", &rs_weight_analyser, .form = RS_FORM_SUMMED},
    {"local_retire_lat", "Local Retire Latency", &rs_weight_analyser},
    {"retire_lat", "Retire Latency", &rs_weight_analyser, .form = RS_FORM_SUMMED},
    {"local_p_stage_cyc", "Local Retire Latency", &rs_weight_analyser},
    {"p_stage_cyc", "Retire Latency", &rs_weight_analyser, .form = RS_FORM_SUMMED},

    {"trace", "Trace output", &rs_field_analyser, .form = RS_FORM_FIELD},
    {RS_FIELD_KEY_PREFIX, NULL, &rs_field_analyser, .form = RS_FORM_FIELD},
};

const struct rs_label_key *rs_label_key_at(size_t position)
{
    return position < RS_COUNT_OF(keys) ? &keys[position] : NULL;
}

const struct rs_label_key *rs_label_key_find(const char *word)
{
    for (const struct rs_label_key *key = keys; key < keys + RS_COUNT_OF(keys); key++) {
        if (key->name[0] != word[0])
            continue;
        size_t length = strlen(key->name);
        if (strncmp(word, key->name, length) == 0 && (key->name[length - 1] == ':') == (word[length] != '\0'))
            return key;
    }
    return NULL;
}
