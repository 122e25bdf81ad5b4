/* SPDX-License-Identifier: MIT */
/* What the rows of a report are told apart by. Any thread. */
#ifndef RS_OUTPUT_COMMON_SORT_KEY_H
#define RS_OUTPUT_COMMON_SORT_KEY_H

#include "base/error.h"

struct rs_analysis_options;

enum rs_sort_key {
    RS_KEY_COMM,
    RS_KEY_PID, /* the thread, as in perf */
    RS_KEY_TID,
    RS_KEY_TGID, /* the process */
    RS_KEY_CPU,
    RS_KEY_CGROUP,
    RS_KEY_TIME,
    RS_KEY_STATE,
    RS_KEY_WAKER,
    RS_KEY_SITE, /* the innermost function of the program's own code, which says more about a wait than __schedule */
    /* The rest describe a frame, so callers count towards them as children. */
    RS_KEY_DSO,
    RS_KEY_SYM,
    RS_KEY_SYMOFF,
    RS_KEY_SRCLINE,
    RS_KEY_SRCFILE,
    RS_KEY_COUNT
};

struct rs_sort_keys {
    enum rs_sort_key items[RS_KEY_COUNT];
    size_t count;
};

static inline bool rs_sort_key_is_code(enum rs_sort_key key)
{
    return key >= RS_KEY_DSO;
}

const char *rs_sort_key_name(enum rs_sort_key key);
const char *rs_sort_key_heading(enum rs_sort_key key);

/* "comm,dso,sym", with perf's other spellings and abbreviations. A leading '+' adds to what `keys` holds. */
int rs_sort_keys_parse(const char *text, struct rs_sort_keys *keys, struct rs_error *error);
bool rs_sort_keys_have(const struct rs_sort_keys *keys, enum rs_sort_key key);

/* Makes an analysis keep what the keys need. */
void rs_sort_keys_prepare(const struct rs_sort_keys *keys, uint64_t time_quantum, struct rs_analysis_options *options);

#endif
