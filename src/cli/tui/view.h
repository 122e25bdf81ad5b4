/* SPDX-License-Identifier: MIT */
/* What the terminal view shows, and where its user is. It knows no terminal. Main thread only. */
#ifndef RS_CLI_TUI_VIEW_H
#define RS_CLI_TUI_VIEW_H

#include "base/map.h"
#include "output/common/call_tree.h"
#include "output/common/findings.h"
#include "output/common/idle.h"
#include "output/text/style.h"

enum cli_page_kind {
    CLI_PAGE_LIST,
    CLI_PAGE_CALLERS,
    CLI_PAGE_CALLEES,
};

enum cli_overlay {
    CLI_OVERLAY_NONE,
    CLI_OVERLAY_HELP,
    CLI_OVERLAY_GAPS,
};

enum {
    CLI_GROUPING_BY_SITE = 5,
    CLI_GROUPING_COUNT,
    CLI_MOST_PAGES = 64
};

/* What tells rows apart. The first is by function, and each one's last key names the row. */
extern const struct rs_sort_keys cli_groupings[CLI_GROUPING_COUNT];

/* Rows are known by a hash of their names, which holds from one profile to the next. */
struct cli_page {
    enum cli_page_kind kind;
    unsigned grouping;
    uint64_t subject;  /* the row whose tree this is */
    uint64_t selected; /* 0 until the user moves: the first row, whichever that is */
    size_t cursor, first_shown;
};

struct cli_row {
    uint64_t key;
    const struct rs_entry *entry;    /* in a list */
    const struct rs_tree_node *node; /* in a tree */
    unsigned indent;
    bool is_open;
};

/* Set what is wanted of the first group, and zero the rest. */
struct cli_view {
    const char *title;
    const struct rs_tally *tally; /* may be NULL */
    struct rs_text_style style;
    uint32_t event; /* RS_NONE for the main one */
    bool by_total, shows_idle, is_live;
    bool shows_all; /* the frames of start-up, and the kernel's boilerplate */
    /* For a live view. */
    bool is_paused, has_ended;
    uint64_t span;        /* the time that the profile covers */
    const char *warnings; /* a line each; may be NULL */

    const struct rs_profile *whole, *profile; /* the second may lack the idle threads */
    struct rs_idle idle;
    struct rs_findings findings;
    struct rs_breakdown *breakdown;
    unsigned grouping; /* of the breakdown */
    struct rs_call_tree *tree;
    const struct rs_entry *subject; /* of the tree; NULL when it has no samples */
    RS_VECTOR(struct cli_row) rows;
    struct cli_page pages[CLI_MOST_PAGES];
    size_t depth;
    struct rs_map opened; /* by a tree row's key: 1 or 0, where the user has chosen */
    struct rs_buffer filter, scratch;
    bool is_typing;
    enum cli_overlay overlay;
    size_t overlay_scroll;
};

/* Tidies the profile, and borrows it until the next call, or until the view is freed. */
int cli_view_show(struct cli_view *view, struct rs_profile *profile, struct rs_error *error);
/* Makes the rows again, after any change to the view. */
int cli_view_update(struct cli_view *view, struct rs_error *error);
void cli_view_free(struct cli_view *view);

uint32_t cli_view_event(const struct cli_view *view);
/* The key that the function of a frame has in the list of functions. */
uint64_t cli_view_function_key(struct cli_view *view, uint32_t frame);

static inline struct cli_page *cli_view_page(struct cli_view *view)
{
    return &view->pages[view->depth];
}

/* keys.c */

/* A byte, or one of these. */
enum cli_key {
    CLI_KEY_NONE = 256,
    CLI_KEY_UP,
    CLI_KEY_DOWN,
    CLI_KEY_LEFT,
    CLI_KEY_RIGHT,
    CLI_KEY_PAGE_UP,
    CLI_KEY_PAGE_DOWN,
    CLI_KEY_HOME,
    CLI_KEY_END,
    CLI_KEY_ERASE,
    CLI_KEY_RESIZE,
};

enum cli_wish {
    CLI_WISH_NONE,
    CLI_WISH_QUIT,
    CLI_WISH_RESET,
};

/* An enum cli_wish, or a negative errno. */
int cli_view_press(struct cli_view *view, int key, struct rs_error *error);

/* render.c */

/* In rendered text, where names are escaped, these bytes say how what follows looks. */
enum {
    CLI_MARK_INK = 0x10, /* plus an enum rs_ink */
    CLI_MARK_BAR = 0x1f  /* the whole line is highlighted */
};

/* A screenful, of the style's size. */
void cli_view_render(struct cli_view *view, struct rs_buffer *out);
/* The heading and the first rows, with no marks. */
void cli_view_render_plain(struct cli_view *view, size_t rows, struct rs_buffer *out);

#endif
