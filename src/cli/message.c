/* SPDX-License-Identifier: MIT */
#include "cli/message.h"

#include <stdarg.h>
#include <stdio.h>

RS_PRINTF(1, 0) static void print_line(const char *format, va_list arguments)
{
    char line[2048];
    vsnprintf(line, sizeof line, format, arguments);
    /* Messages quote names from recordings, which must not drive the terminal. */
    for (unsigned char *at = (unsigned char *)line; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
            at[0] = at[1] = '?';
        else if ((*at < ' ' && *at != '\n') || *at == 0x7f)
            *at = '?';
    }
    fprintf(stderr, "ringside: %s\n", line);
}

void cli_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

int cli_fail(const struct rs_error *error)
{
    if (error->code == EPIPE)
        return CLI_SUCCESS;
    cli_note("%s", error->message);
    return CLI_FAILURE;
}

int cli_wrong_usage(const struct cli_command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try 'ringside %s%s--help'.\n", command ? command->name : "", command ? " " : "");
    return CLI_WRONG_USAGE;
}
