/* SPDX-License-Identifier: MIT */
/* Completion scripts for bash and zsh. What a flag's value is comes from the name of its argument. */
#include <stdio.h>
#include <string.h>

#include "cli/command.h"

struct completer {
    const char *argument; /* a prefix of the argument's name */
    const char *bash, *zsh;
};

static const struct completer *completer_for(const char *argument)
{
    static const struct completer completers[] = {
        {"FILE", "", "_files"},
        {"OUT", "", "_files"},
        {"PATH", "", "_files"},
        {"COMMAND", "_ringside_offer -c", "_command_names"},
        {"DIR", "compopt -o dirnames +o default", "_files -/"},
        {"PID", "_ringside_offer -W \"$(cd /proc && echo [0-9]*)\"", "_pids"},
        {"EVENT", "_ringside_offer -W \"$(ringside list --raw-dump 2>/dev/null)\"", "_ringside_events"},
        {"", "compopt +o default", " "},
    };
    const struct completer *completer = completers;
    while (strncmp(argument, completer->argument, strlen(completer->argument)) != 0)
        completer++;
    return completer;
}

static bool needs_value(const struct cli_option *option)
{
    return option->argument && option->argument[0] != '[';
}

static void print_bash_command(const struct cli_command *command)
{
    struct cli_option option;
    printf("    %s)\n        flags='--help", command->name);
    for (size_t i = 0; cli_option_at(command->options, i, &option); i++)
        if (option.name)
            printf(" --%s", option.name);
    puts("'\n        case $previous in");
    for (size_t i = 0; cli_option_at(command->options, i, &option); i++) {
        if (!needs_value(&option))
            continue;
        fputs("        ", stdout);
        if (option.letter)
            printf("-%c%s", option.letter, option.name ? " | " : "");
        if (option.name)
            printf("--%s", option.name);
        const char *action = completer_for(option.argument)->bash;
        printf(") %s%sreturn ;;\n", action, *action ? "; " : "");
    }
    puts("        esac ;;");
}

void cli_print_bash_completion(void)
{
    const struct cli_command *command;
    fputs("# shellcheck shell=bash\n"
          "_ringside_offer() { mapfile -t COMPREPLY < <(compgen \"$@\" -- \"${COMP_WORDS[COMP_CWORD]}\"); }\n\n"
          "_ringside() {\n"
          "    local previous=${COMP_WORDS[COMP_CWORD - 1]} flags=\n"
          "    if ((COMP_CWORD == 1)) || [[ $previous == help ]]; then\n"
          "        _ringside_offer -W 'help",
          stdout);
    for (size_t i = 0; (command = cli_command_at(i)); i++)
        printf(" %s", command->name);
    puts("'\n        return\n    fi\n"
         "    if [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]]; then\n"
         "        [[ $previous != -- ]] || _ringside_offer -c\n"
         "        return\n    fi\n"
         "    case ${COMP_WORDS[1]} in");
    for (size_t i = 0; (command = cli_command_at(i)); i++)
        print_bash_command(command);
    puts("    esac\n"
         "    [[ ${COMP_WORDS[COMP_CWORD]} != -* ]] || _ringside_offer -W \"$flags\"\n"
         "}\n\ncomplete -o default -F _ringside ringside");
}

/* Text inside single quotes, where `special` characters need a backslash for zsh's own parser. */
static void print_quoted(const char *text, const char *special)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf(strchr(special, *text) ? "\\%c" : "%c", *text);
    }
}

static void print_zsh_option(const struct cli_option *option, bool long_form)
{
    if (long_form)
        printf(" \\\n            '*--%s%s[", option->name, !option->argument ? "" : needs_value(option) ? "=" : "=-");
    else
        printf(" \\\n            '*-%c%s[", option->letter, !option->argument ? "" : needs_value(option) ? "+" : "-");
    print_quoted(option->help, "[]\\");
    putchar(']');
    if (option->argument) {
        fputs(needs_value(option) ? ":" : "::", stdout);
        print_quoted(option->argument, ":\\");
        printf(":%s", completer_for(option->argument)->zsh);
    }
    putchar('\'');
}

void cli_print_zsh_completion(void)
{
    const struct cli_command *command;
    puts("#compdef ringside\n\n"
         "_ringside_events() { compadd -- $(ringside list --raw-dump 2>/dev/null) }\n\n"
         "if ((CURRENT == 2)); then\n    local -a commands_here=(");
    for (size_t i = 0; (command = cli_command_at(i)); i++) {
        printf("        '%s:", command->name);
        print_quoted(command->summary, "");
        puts("'");
    }
    puts("    )\n    _describe command commands_here\n    return\nfi\n\nshift words\n((CURRENT--))\ncase $words[1] in");
    for (size_t i = 0; (command = cli_command_at(i)); i++) {
        printf("    %s)\n        _arguments -s -S", command->name);
        struct cli_option option;
        for (size_t j = 0; cli_option_at(command->options, j, &option); j++) {
            if (option.letter)
                print_zsh_option(&option, false);
            if (option.name)
                print_zsh_option(&option, true);
        }
        printf(" \\\n            '%s' ;;\n", command->launches_program ? "*::command:_normal" : "*:file:_files");
    }
    puts("esac");
}
