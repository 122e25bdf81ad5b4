/* SPDX-License-Identifier: MIT */
/* What the rows of a report are told apart by. Any thread. */
#ifndef RS_OUTPUT_COMMON_SORT_KEY_H
#define RS_OUTPUT_COMMON_SORT_KEY_H

#include "output/common/label_keys.h"
#include "profile/analysis.h"

struct rs_label;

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
    RS_KEY_LABEL, /* the first of the keys that show a label; each set of keys names its own */
    RS_KEY_LAST_LABEL = RS_KEY_LABEL + RS_MOST_LABELS - 1,
    /* These choose one frame of each stack. */
    RS_KEY_SITE,   /* the innermost function of the program's own code, which says more about a wait than __schedule */
    RS_KEY_LINE,   /* likewise its innermost line */
    RS_KEY_PARENT, /* the innermost function that matches the filter's `parent` */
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
    char labels[RS_MOST_LABELS][RS_LABEL_NAME_SIZE];
    bool outermost_parent; /* as perf has it when callers come first */
};

static inline bool rs_sort_key_is_code(enum rs_sort_key key)
{
    return key >= RS_KEY_DSO;
}

static inline bool rs_sort_key_chooses_frame(enum rs_sort_key key)
{
    return key >= RS_KEY_SITE && key <= RS_KEY_PARENT;
}

static inline bool rs_sort_key_is_label(enum rs_sort_key key)
{
    return key >= RS_KEY_LABEL && key <= RS_KEY_LAST_LABEL;
}

const char *rs_sort_key_name(const struct rs_sort_keys *keys, enum rs_sort_key key);
/* In perf's layout, and in the views for people. */
const char *rs_sort_key_heading(const struct rs_sort_keys *keys, enum rs_sort_key key);
const char *rs_sort_key_plain_heading(const struct rs_sort_keys *keys, enum rs_sort_key key);
enum rs_label_form rs_sort_key_form(const struct rs_sort_keys *keys, enum rs_sort_key key);
/* For a key that shows a label: the context's, or NULL. */
const struct rs_label *rs_sort_key_label(const struct rs_sort_keys *keys, enum rs_sort_key key,
                                         const struct rs_profile *profile, uint32_t context);

/* "comm,dso,sym", with perf's other spellings and abbreviations. A leading '+' adds to what `keys` holds. */
int rs_sort_keys_parse(const char *text, struct rs_sort_keys *keys, struct rs_error *error);
bool rs_is_sort_key(const char *word);
bool rs_sort_keys_have(const struct rs_sort_keys *keys, enum rs_sort_key key);
bool rs_sort_keys_need(const struct rs_sort_keys *keys, const struct rs_analyser *analyser);
/* Whether any of them describes a frame. */
bool rs_sort_keys_have_code(const struct rs_sort_keys *keys);

/* Makes an analysis keep what the keys need. */
void rs_sort_keys_prepare(const struct rs_sort_keys *keys, uint64_t time_quantum, struct rs_analysis_options *options);

#endif
