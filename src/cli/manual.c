/* SPDX-License-Identifier: MIT */
/* The commands' manual pages, in roff. */
#include <stdio.h>
#include <string.h>

#include "cli/command.h"

static void print_escaped(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        switch (text[i]) {
        case '\\':
            fputs("\\e", stdout);
            break;
        case '-':
            fputs("\\-", stdout);
            break;
        case '\'':
            fputs("\\(aq", stdout);
            break;
        default:
            putchar(text[i]);
        }
    }
}

static void print_styled(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    print_escaped(text, strlen(text));
    fputs(after, stdout);
}

/* Indented lines, or all when `verbatim`, keep their layout; the others are filled. */
static void print_lines(const char *text, bool verbatim)
{
    bool in_example = false;
    while (*text) {
        size_t length = strcspn(text, "\n");
        if (in_example != (verbatim || text[0] == ' '))
            puts((in_example = !in_example) ? ".EX" : ".EE");
        fputs(length ? "\\&" : ".PP", stdout);
        print_escaped(text, length);
        putchar('\n');
        text += length + (text[length] == '\n');
    }
    if (in_example)
        puts(".EE");
}

static void print_option(const struct cli_option *option)
{
    puts(".TP");
    if (option->letter)
        printf("\\fB\\-%c\\fR%s", option->letter, option->name ? ", " : "");
    if (option->name)
        print_styled("\\fB\\-\\-", option->name, "\\fR");
    if (option->argument && option->argument[0] == '[')
        print_styled(option->name ? "\\fI[=" : "\\fI[", option->argument + 1, "\\fR");
    else if (option->argument)
        print_styled(" \\fI", option->argument, "\\fR");
    print_styled("\n\\&", option->help, "\n");
}

static void print_overview(void)
{
    puts(
        ".TH ringside 1 \"\" \"ringside " RS_VERSION "\"\n"
        ".SH NAME\nringside \\- record, count and explain where Linux programs spend their time\n"
        ".SH SYNOPSIS\n\\fBringside\\fR \\fICOMMAND\\fR [\\fIFLAGS\\fR]\n"
        ".SH DESCRIPTION\nringside records standard perf.data, with whole stacks and their names, and reads anyone's.\n"
        "Where perf has the same command, its common flags keep their spelling and meaning.\n"
        "Data goes to standard output and messages to standard error.\n.SH COMMANDS");
    const struct cli_command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++) {
        printf(".TP\n\\fBringside\\-%s\\fR(1)\n", command->name);
        print_styled("\\&", command->summary, "\n");
    }
    puts(".SH EXIT STATUS\n0 for success, 1 for failure and 2 for wrong usage.\n"
         "A command that launches a program and succeeds itself passes on that program's status (128 + signal).\n"
         ".SH EXAMPLES");
    print_lines("ringside record -- make\nringside report\nringside view", true);
    puts(".SH SEE ALSO\n\\fBlibringside\\fR(3), \\fBlibringside\\-profile\\fR(3), \\fBringside\\-events\\fR(7), "
         "\\fBringside\\-from\\-perf\\fR(7), \\fBperf_event_open\\fR(2)");
}

void cli_print_manual(const struct cli_command *command)
{
    if (!command) {
        print_overview();
        return;
    }
    printf(".TH ringside\\-%s 1 \"\" \"ringside " RS_VERSION "\"\n.SH NAME\nringside\\-%s", command->name,
           command->name);
    print_styled(" \\- ", command->summary, "\n");
    printf(".SH SYNOPSIS\n\\fBringside %s\\fR", command->name);
    print_styled(" ", command->usage, "\n.SH DESCRIPTION\n");
    print_lines(command->description, false);
    puts(".SH OPTIONS");
    struct cli_option option;
    for (size_t i = 0; cli_option_at(command->options, i, &option); i++)
        print_option(&option);
    puts(".SH EXAMPLES");
    print_lines(command->examples, true);
    puts(".SH SEE ALSO\n\\fBringside\\fR(1)");
}
