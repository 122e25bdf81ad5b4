/* SPDX-License-Identifier: MIT */
#include <stdio.h>
#include <string.h>

#include "cli/command.h"

enum {
    HELP_COLUMN = 30,
    LINE_WIDTH = 100
};

void cli_print_overview(void)
{
    puts("Usage: ringside COMMAND [FLAGS]\n\nRecord, count and explain where Linux programs spend their time.\n");
    const struct cli_command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++)
        printf("  %-10s %s\n", command->name, command->summary);
    puts("\nStart with 'ringside record -- PROGRAM', then 'ringside report'.\n"
         "'ringside COMMAND --help' gives flags and examples.");
}

static void print_wrapped(const char *text, int column)
{
    for (bool first = true; *text; first = false) {
        int length = (int)strcspn(text, " ");
        if (first ? column >= HELP_COLUMN - 1 : column + length >= LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", RS_MAX(HELP_COLUMN - column, 1), "", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

static void print_option(const struct cli_option *option)
{
    int column = option->letter ? printf("  -%c%s", option->letter, option->name ? ", " : "") : printf("      ");
    if (option->name)
        column += printf("--%s", option->name);
    if (option->argument && option->argument[0] == '[')
        column += printf(option->name ? "[=%s" : "[%s", option->argument + 1);
    else if (option->argument)
        column += printf(" %s", option->argument);
    print_wrapped(option->help, column);
}

void cli_print_help(const struct cli_command *command)
{
    printf("Usage: ringside %s %s\n\n%s\n\nFlags:\n", command->name, command->usage, command->description);
    struct cli_option option;
    for (size_t i = 0; cli_option_at(command->options, i, &option); i++)
        print_option(&option);
    print_option(&(struct cli_option){.letter = 'h', .name = "help", .help = "show this help"});
    puts("\nExamples:");
    for (const char *line = command->examples; *line;) {
        int length = (int)strcspn(line, "\n");
        printf("  %.*s\n", length, line);
        line += length + (line[length] == '\n');
    }
}
