/* SPDX-License-Identifier: MIT */
/* Analysers of what a CPU reports with a sample. Their labels have the names of perf's sort keys. */
#ifndef RS_PROFILE_HARDWARE_HARDWARE_H
#define RS_PROFILE_HARDWARE_HARDWARE_H

#include "profile/analyser.h"

/*
 * Counts each recorded branch once, at its target, in place of the samples. The labels are symbol_from, dso_to,
 * mispredict, cycles and their kin. It must come after any other analyser that labels.
 */
extern const struct rs_analyser rs_branch_analyser;

/* Weighs samples by their latency. The labels are mem, snoop, tlb, symbol_daddr and their kin. */
extern const struct rs_analyser rs_access_analyser;

/* Labels samples with their weight, ins_lat and the like. */
extern const struct rs_analyser rs_weight_analyser;

/* A label that names a place has a text, and a number that keeps places of one name apart and holds this bit. */
static inline struct rs_label rs_place_label(const char *name, const char *text, uint64_t identity, bool in_kernel)
{
    return (struct rs_label){name, text, (int64_t)(identity << 1 | in_kernel)};
}

static inline bool rs_place_label_is_in_kernel(const struct rs_label *label)
{
    return label->number & 1;
}

#endif
