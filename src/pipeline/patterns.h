/* SPDX-License-Identifier: MIT */
/* Regular expressions for the names of functions. All zeroes is empty. Once made, any thread. */
#ifndef RS_PIPELINE_PATTERNS_H
#define RS_PIPELINE_PATTERNS_H

#include <regex.h>

#include "base/error.h"
#include "base/vector.h"

struct rs_pattern {
    char *text; /* as it was typed */
    regex_t *compiled;
};

struct rs_patterns {
    RS_VECTOR(struct rs_pattern) list;
};

/* POSIX extended expressions, one a line. Free the patterns after a failure too. */
int rs_patterns_parse(struct rs_patterns *patterns, const char *text, struct rs_error *error);
void rs_patterns_free(struct rs_patterns *patterns);

/* Whether any of them is found in `name`, or is that very name. */
bool rs_patterns_match(const struct rs_patterns *patterns, const char *name);
/* The same, for only those that have `word` in their text. */
bool rs_patterns_match_by_word(const struct rs_patterns *patterns, const char *name, const char *word);

#endif
