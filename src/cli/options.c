/* SPDX-License-Identifier: MIT */
#include "cli/options.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/parse.h"
#include "cli/command.h"
#include "cli/message.h"

int cli_store_bool(void *field, const char *text, struct rs_error *error RS_UNUSED)
{
    *(bool *)field = text[0] == '1';
    return 0;
}

int cli_store_inverse_bool(void *field, const char *text, struct rs_error *error RS_UNUSED)
{
    *(bool *)field = text[0] != '1';
    return 0;
}

int cli_store_string(void *field, const char *text, struct rs_error *error RS_UNUSED)
{
    *(const char **)field = text;
    return 0;
}

int cli_store_list(void *field, const char *text, struct rs_error *error)
{
    struct cli_list *list = field;
    if (list->count == CLI_MAX_REPEATS)
        return rs_fail(error, E2BIG, "given more than %d times", CLI_MAX_REPEATS);
    list->items[list->count++] = text;
    return 0;
}

int cli_store_number(void *field, const char *text, struct rs_error *error)
{
    return rs_parse_number(text, field, error);
}

int cli_store_unsigned(void *field, const char *text, struct rs_error *error)
{
    uint64_t number;
    if (rs_parse_number(text, &number, error) < 0)
        return -EINVAL;
    if (number > INT_MAX)
        return rs_fail(error, ERANGE, "'%s' is too large", text);
    *(unsigned *)field = (unsigned)number;
    return 0;
}

int cli_store_duration(void *field, const char *text, struct rs_error *error)
{
    return rs_parse_duration(text, field, error);
}

int cli_store_size(void *field, const char *text, struct rs_error *error)
{
    return rs_parse_size(text, field, error);
}

int cli_store_percent(void *field, const char *text, struct rs_error *error)
{
    return rs_parse_percent(text, field, error);
}

static bool seek_option(const struct cli_option *table, size_t *position, struct cli_option *option)
{
    for (; table && (table->store || table->group); table++) {
        if (table->group && seek_option(table->group, position, option)) {
            option->offset += table->offset;
            return true;
        }
        if (!table->group && (*position)-- == 0) {
            *option = *table;
            return true;
        }
    }
    return false;
}

bool cli_option_at(const struct cli_option *table, size_t position, struct cli_option *option)
{
    return seek_option(table, &position, option);
}

struct parser {
    const struct cli_command *command;
    char **next;
    void *settings;
};

/* `flag` is "-x" or "--name". */
static bool find_option(const struct cli_command *command, const char *flag, struct cli_option *option, bool *negated)
{
    for (size_t i = 0; cli_option_at(command->options, i, option); i++)
        if (flag[1] != '-' ? option->letter == flag[1] : option->name && strcmp(option->name, flag + 2) == 0)
            return true;
    *negated = true;
    for (size_t i = 0; flag[1] == '-' && cli_option_at(command->options, i, option); i++) {
        if (!option->name || option->argument)
            continue;
        if (strncmp(flag, "--no-", 5) == 0 && strcmp(option->name, flag + 5) == 0)
            return true;
        if (strncmp(option->name, "no-", 3) == 0 && strcmp(option->name + 3, flag + 2) == 0)
            return true;
    }
    return false;
}

static bool lists_word(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = words; at && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

static int explain_unknown(const struct cli_command *command, const char *flag)
{
    if (strcmp(flag, "-h") == 0 || strcmp(flag, "--help") == 0) {
        cli_print_help(command);
        return CLI_SUCCESS;
    }
    if (lists_word(command->perf_only_flags, flag))
        return cli_wrong_usage(command, "%s is a flag of perf %s that ringside does not have", flag, command->name);

    struct rs_suggestion suggestion = {.typed = flag + 2};
    struct cli_option option;
    for (size_t i = 0; cli_option_at(command->options, i, &option); i++)
        if (option.name)
            rs_suggestion_offer(&suggestion, option.name);
    if (suggestion.nearest)
        return cli_wrong_usage(command, "unknown flag %s; did you mean --%s?", flag, suggestion.nearest);
    return cli_wrong_usage(command, "unknown flag %s", flag);
}

/* `attached` is the text joined to the flag, or NULL. Returns whether the flag takes a value. */
static bool apply(struct parser *parser, const char *flag, const char *attached)
{
    struct cli_option option;
    bool negated = false;
    if (!find_option(parser->command, flag, &option, &negated))
        exit(explain_unknown(parser->command, flag));

    const char *text = attached;
    if (!option.argument) {
        if (attached && flag[1] == '-')
            exit(cli_wrong_usage(parser->command, "%s takes no value", flag));
        text = negated ? "0" : "1";
    } else if (!attached) {
        /* An optional value may be the next word only where no operand could be meant. */
        bool optional = option.argument[0] == '[';
        if (!optional && !*parser->next)
            exit(cli_wrong_usage(parser->command, "%s needs a value: %s", flag, option.argument));
        if (!optional || (!parser->command->launches_program && *parser->next && (*parser->next)[0] != '-'))
            text = *parser->next++;
    }
    struct rs_error error;
    if (option.store((char *)parser->settings + option.offset, text, &error) < 0)
        exit(cli_wrong_usage(parser->command, "%s: %s", flag, error.message));
    return option.argument != NULL;
}

static void apply_word(struct parser *parser, const char *word)
{
    char flag[96] = "-";
    if (word[1] == '-') {
        size_t length = strcspn(word, "=");
        memcpy(flag, word, RS_MIN(length, sizeof flag - 1));
        apply(parser, flag, word[length] ? word + length + 1 : NULL);
        return;
    }
    for (const char *letter = word + 1; *letter; letter++) {
        flag[1] = *letter;
        if (apply(parser, flag, letter[1] ? letter + 1 : NULL))
            return;
    }
}

int cli_parse(const struct cli_command *command, char **argv, void *settings)
{
    struct parser parser = {command, argv, settings};
    int operand_count = 0;
    for (bool flags_ended = false; *parser.next;) {
        char *word = *parser.next++;
        if (flags_ended || word[0] != '-' || !word[1]) {
            argv[operand_count++] = word;
            flags_ended |= command->launches_program;
        } else if (strcmp(word, "--") == 0) {
            flags_ended = true;
        } else {
            apply_word(&parser, word);
        }
    }
    argv[operand_count] = NULL;
    return operand_count;
}
