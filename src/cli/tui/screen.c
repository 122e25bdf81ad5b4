/* SPDX-License-Identifier: MIT */
#include "cli/tui/screen.h"

#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <termios.h>
#include <unistd.h>

#define NCURSES_NOMACROS
#include <curses.h>

#include "base/error.h"

static const int endings[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGUSR1, SIGALRM, SIGPIPE,
                              SIGXCPU, SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL};

static struct {
    SCREEN *screen;
    FILE *keyboard;
    struct termios modes;
    char farewell[256]; /* what leaves the screen, for a signal handler, which may not call ncurses */
    struct sigaction before[RS_COUNT_OF(endings)];
    volatile sig_atomic_t has_left;
} terminal;

static void leave_and_pass_on(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    if (!terminal.has_left) {
        terminal.has_left = true;
        RS_UNUSED ssize_t written = write(STDOUT_FILENO, terminal.farewell, strlen(terminal.farewell));
        tcsetattr(STDOUT_FILENO, TCSANOW, &terminal.modes);
    }
    for (size_t i = 0; i < RS_COUNT_OF(endings); i++) {
        if (endings[i] == number && (terminal.before[i].sa_flags & SA_SIGINFO)) {
            terminal.before[i].sa_sigaction(number, info, context);
        } else if (endings[i] == number) {
            sigaction(number, &terminal.before[i], NULL);
            raise(number);
        }
    }
    errno = saved_errno;
}

static void catch_endings(void)
{
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    for (size_t i = 0; i < RS_COUNT_OF(capabilities); i++) {
        const char *text = tigetstr(capabilities[i]);
        size_t used = strlen(terminal.farewell);
        if (text) /* less any "$<delay>" */
            snprintf(terminal.farewell + used, sizeof terminal.farewell - used, "%.*s", (int)strcspn(text, "$"), text);
    }
    struct sigaction action = {.sa_sigaction = leave_and_pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < RS_COUNT_OF(endings); i++)
        if (terminal.before[i].sa_handler != SIG_IGN)
            sigaction(endings[i], &action, NULL);
}

static void choose_colours(void)
{
    static const short colours[] = {
        [RS_INK_HOT] = COLOR_RED,        [RS_INK_WARM] = COLOR_YELLOW,  [RS_INK_GOOD] = COLOR_GREEN,
        [RS_INK_KERNEL] = COLOR_MAGENTA, [RS_INK_LIBRARY] = COLOR_CYAN, [RS_INK_JIT] = COLOR_GREEN,
    };
    if (!has_colors() || start_color() == ERR || use_default_colors() == ERR)
        return;
    for (short ink = RS_INK_HOT; ink < (short)RS_COUNT_OF(colours); ink++)
        init_pair(ink, colours[ink], -1);
}

int cli_screen_open(struct rs_error *error)
{
    /* Names are UTF-8 whatever the locale. */
    if (!setlocale(LC_CTYPE, "") || strcmp(nl_langinfo(CODESET), "UTF-8") != 0)
        setlocale(LC_CTYPE, "C.UTF-8");
    terminal.keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    if (!terminal.keyboard || tcgetattr(STDOUT_FILENO, &terminal.modes) < 0)
        return rs_fail_errno(error, "cannot read keys from the terminal");
    for (size_t i = 0; i < RS_COUNT_OF(endings); i++)
        sigaction(endings[i], NULL, &terminal.before[i]);
    if (!(terminal.screen = newterm(NULL, stdout, terminal.keyboard)))
        return rs_fail(error, ENOTTY, "the terminal type in TERM is unknown here; try TERM=xterm, or --stdio");
    catch_endings();
    cbreak();
    noecho();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(25);
    curs_set(0);
    choose_colours();
    return 0;
}

void cli_screen_close(void)
{
    if (terminal.screen) {
        if (!terminal.has_left)
            endwin();
        for (size_t i = 0; i < RS_COUNT_OF(endings); i++)
            sigaction(endings[i], &terminal.before[i], NULL);
        delscreen(terminal.screen);
    }
    if (terminal.keyboard && terminal.keyboard != stdin)
        fclose(terminal.keyboard);
    terminal.screen = NULL;
    terminal.keyboard = NULL;
}

int cli_screen_descriptor(void)
{
    return terminal.screen ? fileno(terminal.keyboard) : -1;
}

static int next_key(void)
{
    static const int keys[][2] = {
        {ERR, CLI_KEY_NONE},
        {KEY_UP, CLI_KEY_UP},
        {KEY_DOWN, CLI_KEY_DOWN},
        {KEY_LEFT, CLI_KEY_LEFT},
        {KEY_RIGHT, CLI_KEY_RIGHT},
        {KEY_HOME, CLI_KEY_HOME},
        {KEY_END, CLI_KEY_END},
        {KEY_PPAGE, CLI_KEY_PAGE_UP},
        {KEY_NPAGE, CLI_KEY_PAGE_DOWN},
        {KEY_ENTER, '\n'},
        {KEY_BACKSPACE, CLI_KEY_ERASE},
        {'\b', CLI_KEY_ERASE},
        {0x7f, CLI_KEY_ERASE},
        {KEY_F(1), '?'},
    };
    int key = wgetch(stdscr);
    for (size_t i = 0; i < RS_COUNT_OF(keys); i++)
        if (keys[i][0] == key)
            return keys[i][1];
    if (key == ('L' & 0x1f))
        clearok(stdscr, true);
    return key > UINT8_MAX || key == ('L' & 0x1f) ? CLI_KEY_RESIZE : key;
}

static attr_t look_of(enum rs_ink ink, bool has_colour)
{
    return ink == RS_INK_STRONG  ? A_BOLD
           : ink == RS_INK_FAINT ? A_DIM
           : ink && has_colour   ? (attr_t)COLOR_PAIR(ink)
                                 : A_NORMAL;
}

static void draw_line(int line, const char *at, const char *end, bool has_colour)
{
    bool is_bar = *at == CLI_MARK_BAR;
    wmove(stdscr, line, 0);
    wattrset(stdscr, is_bar ? A_REVERSE : A_NORMAL);
    while (at < end && getcury(stdscr) == line) {
        int length = 0;
        while (at + length < end && (unsigned char)at[length] >= ' ')
            length++;
        if (length)
            waddnstr(stdscr, at, length);
        else if (!is_bar)
            wattrset(stdscr, (int)look_of((enum rs_ink)(*at - CLI_MARK_INK), has_colour));
        at += RS_MAX(length, 1);
    }
    if (is_bar && getcury(stdscr) == line)
        whline(stdscr, ' ' | A_REVERSE, COLS);
}

static int draw(struct cli_view *view, struct rs_error *error)
{
    struct rs_buffer text = {0};
    view->style.columns = (unsigned)RS_MAX(COLS, 1);
    view->style.lines = (unsigned)LINES;
    cli_view_render(view, &text);
    const char *at = rs_buffer_string(&text), *end;
    for (int line = 0; line < LINES && (end = strchr(at, '\n')); line++, at = end + 1) {
        wmove(stdscr, line, 0);
        wclrtoeol(stdscr);
        draw_line(line, at, end, view->style.color);
    }
    if (!terminal.has_left)
        wrefresh(stdscr);
    int result = text.failed ? rs_fail_memory(error) : CLI_WISH_NONE;
    rs_buffer_free(&text);
    return result;
}

int cli_screen_serve(struct cli_view *view, bool has_changed, struct rs_error *error)
{
    struct pollfd keyboard = {.fd = cli_screen_descriptor()};
    if (terminal.has_left || (poll(&keyboard, 1, 0) > 0 && (keyboard.revents & (POLLHUP | POLLERR | POLLNVAL))))
        return CLI_WISH_QUIT;
    for (int key; (key = next_key()) != CLI_KEY_NONE; has_changed = true) {
        int wish = cli_view_press(view, key, error);
        if (wish != CLI_WISH_NONE)
            return wish;
    }
    return has_changed ? draw(view, error) : CLI_WISH_NONE;
}
