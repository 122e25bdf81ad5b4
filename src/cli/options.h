/* SPDX-License-Identifier: MIT */
/* Flags, described by tables that store straight into a command's settings struct. */
#ifndef RS_CLI_OPTIONS_H
#define RS_CLI_OPTIONS_H

#include "base/error.h"

struct cli_command;

/* Stores `text`, which lives as long as the process, in `field`. */
typedef int cli_store_fn(void *field, const char *text, struct rs_error *error);

struct cli_option {
    char letter;          /* 0 for none */
    const char *name;     /* NULL for none */
    const char *argument; /* "FILE"; NULL for a switch, which also answers to --no-NAME; "[N]" when optional */
    const char *help;
    size_t offset;
    /* A switch gets "1" or, negated, "0"; an optional argument that is absent gets NULL. */
    cli_store_fn *store;
    const struct cli_option *group; /* another table, whose settings struct is at `offset` */
};

#define CLI_MAX_REPEATS 256

struct cli_list {
    const char *items[CLI_MAX_REPEATS];
    size_t count;
};

cli_store_fn cli_store_bool, cli_store_inverse_bool;               /* bool */
cli_store_fn cli_store_string;                                     /* const char * */
cli_store_fn cli_store_list;                                       /* struct cli_list, for a flag that repeats */
cli_store_fn cli_store_number, cli_store_duration, cli_store_size; /* uint64_t */
cli_store_fn cli_store_unsigned;                                   /* unsigned */
cli_store_fn cli_store_percent;                                    /* double */

// clang-format off
#define CLI_OPTION(letter, name, argument, type, member, store, help) \
    {letter, name, argument, help, offsetof(type, member), store, NULL}
#define CLI_SWITCH(letter, name, type, member, help) CLI_OPTION(letter, name, NULL, type, member, cli_store_bool, help)
#define CLI_GROUP(type, member, table) {0, NULL, NULL, NULL, offsetof(type, member), NULL, table}
#define CLI_END {0}
// clang-format on

/*
 * Stores the flags of `argv` in `settings`, which holds the defaults, and moves the operands to the front of `argv`,
 * ending them with NULL. Returns their count. Exits after --help, or with a message after wrong usage.
 */
int cli_parse(const struct cli_command *command, char **argv, void *settings);

/* The option at `position`, with groups flattened and offsets added up. False past the last. */
bool cli_option_at(const struct cli_option *table, size_t position, struct cli_option *option);

#endif
