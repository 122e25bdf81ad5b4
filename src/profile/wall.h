/* SPDX-License-Identifier: MIT */
/*
 * Wall time. Switch records say exactly when each thread ran, was blocked and was runnable; samples say where. Every
 * nanosecond of a thread goes to one row, so a thread's rows add up to its life within the recording.
 */
#ifndef RS_PROFILE_WALL_H
#define RS_PROFILE_WALL_H

#include "profile/analyser.h"

/* It takes part when the options ask for `wall`. A wait has the labels of the sample that began it. */
extern const struct rs_analyser rs_wall_analyser;

#endif
