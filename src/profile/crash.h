/* SPDX-License-Identifier: MIT */
/* The stack at which a signal ended a flight recorder's target. */
#ifndef RS_PROFILE_CRASH_H
#define RS_PROFILE_CRASH_H

#include "profile/analyser.h"

/* It takes part in a snapshot whose trigger was a signal with a known stack. */
extern const struct rs_analyser rs_crash_analyser;

/* RS_NONE when there was no crash, its stack is not known, or a filter dropped it. Any thread. */
uint32_t rs_crash_stack(const struct rs_profile *profile);

#endif
