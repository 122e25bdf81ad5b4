/* SPDX-License-Identifier: MIT */
/* The analyser that adds each sample to its row, and keeps the account of what is missing. */
#ifndef RS_PROFILE_COUNTING_H
#define RS_PROFILE_COUNTING_H

#include "profile/analyser.h"

extern const struct rs_analyser rs_totals_analyser;

#endif
