/* SPDX-License-Identifier: MIT */
/* The sort keys that show the label of the same name. The table is static. Any thread. */
#ifndef RS_OUTPUT_COMMON_LABEL_KEYS_H
#define RS_OUTPUT_COMMON_LABEL_KEYS_H

#include "base/util.h"

struct rs_analyser;

enum rs_label_form {
    RS_FORM_PLAIN,
    RS_FORM_PLACE,  /* see rs_place_label; perf's layout marks it [k] or [.] */
    RS_FORM_SUMMED, /* a row shows its number times its samples */
    RS_FORM_FIELD,  /* a table in which no row has it gets no column */
};

struct rs_label_key {
    const char *name;                   /* one that ends in ':' stands for all that begin with it */
    const char *heading;                /* NULL for the rest of such a name */
    const struct rs_analyser *analyser; /* that gives the label, unless a standard one does */
    bool needs_wall;
    enum rs_label_form form;
    const char *plain_heading; /* where perf's is too long for the overview */
};

/* These give NULL past the last, and for any other word. */
const struct rs_label_key *rs_label_key_at(size_t position);
const struct rs_label_key *rs_label_key_find(const char *word);

#endif
