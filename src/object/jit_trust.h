/* SPDX-License-Identifier: MIT */
/*
 * Whether a perf map or jitdump is that of the process that was sampled. Its name says only the pid, which others have
 * before and after. For object/ and symbol/ only; any thread, with the object's lock held.
 */
#ifndef RS_OBJECT_JIT_TRUST_H
#define RS_OBJECT_JIT_TRUST_H

#include "object/jit_files.h"

/* Learns a running process's users, own pid and clock. False if it is gone. */
bool rs_jit_ask_process(struct rs_jit_files *files, uint32_t pid);
/* The same when reading a recording, if the process that has the pid now is the recorded one. */
void rs_jit_ask_survivor(struct rs_object_state *state);

/* If not, the object's `problem` says why. The user vouches for the dates of a file that `is_given` with --symfs. */
bool rs_jit_trusts(struct rs_object_state *state, const char *path, const struct stat *status, bool is_given);

/* What a reader needs to judge a map that appears later, as the NAMES section holds it. docs/names.md has the form. */
uint64_t rs_jit_pid_claim(const struct rs_object_state *state, struct rs_pid_position now);

#endif
