/* SPDX-License-Identifier: MIT */
#include "cli/read/terminal.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

int cli_store_color(void *field, const char *text, struct rs_error *error)
{
    static const char *const words[] = {
        [CLI_COLOR_AUTO] = "auto", [CLI_COLOR_ALWAYS] = "always", [CLI_COLOR_NEVER] = "never"};
    for (size_t i = 0; i < RS_COUNT_OF(words); i++) {
        if (strcmp(text ? text : "always", words[i]) == 0) {
            *(enum cli_color *)field = (enum cli_color)i;
            return 0;
        }
    }
    return rs_fail(error, EINVAL, "'%s' is not auto, always or never", text);
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool cli_is_capable_terminal(int fd)
{
    const char *kind = variable("TERM");
    return isatty(fd) && !(kind && strcmp(kind, "dumb") == 0);
}

static bool locale_is_utf8(void)
{
    static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < RS_COUNT_OF(names); i++) {
        const char *locale = variable(names[i]);
        if (locale)
            return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
    }
    return false;
}

struct rs_text_style cli_stdout_style(enum cli_color color)
{
    struct rs_text_style style = {.color = color == CLI_COLOR_ALWAYS};
    if (color == CLI_COLOR_AUTO)
        style.color = cli_is_capable_terminal(STDOUT_FILENO) && !variable("NO_COLOR");
    if (!isatty(STDOUT_FILENO))
        return style;
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    style.columns = size.ws_col ? RS_MAX(size.ws_col, 40) : 80;
    style.lines = size.ws_row ? size.ws_row : 24;
    style.unicode = locale_is_utf8();
    return style;
}
