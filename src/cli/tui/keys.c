/* SPDX-License-Identifier: MIT */
/* What each key does to the view. */
#include "cli/tui/view.h"

#include "base/error.h"

enum {
    ESCAPE = 27,
    ERASE_LINE = 'U' & 0x1f,
    LONGEST_FILTER = 200
};

/* False for a key that moves nothing. */
static bool move(size_t *position, size_t last, size_t screenful, int key)
{
    if (key == CLI_KEY_UP || key == 'k' || key == CLI_KEY_PAGE_UP)
        *position -= RS_MIN(*position, key == CLI_KEY_PAGE_UP ? screenful : 1);
    else if (key == CLI_KEY_DOWN || key == 'j' || key == CLI_KEY_PAGE_DOWN)
        *position = RS_MIN(last, *position + (key == CLI_KEY_PAGE_DOWN ? screenful : 1));
    else if (key == CLI_KEY_HOME || key == CLI_KEY_END)
        *position = key == CLI_KEY_END ? last : 0;
    else
        return false;
    return true;
}

static void type_filter(struct cli_view *view, int key)
{
    struct rs_buffer *filter = &view->filter;
    if (key == CLI_KEY_ERASE) {
        while (filter->size && (filter->data[--filter->size] & 0xc0) == 0x80)
            continue;
    } else if (key == ESCAPE || key == ERASE_LINE) {
        filter->size = 0;
    } else if (key >= ' ' && key < CLI_KEY_NONE && filter->size < LONGEST_FILTER) {
        rs_buffer_char(filter, (char)key);
    }
    view->is_typing = key != ESCAPE && key != '\n' && key != CLI_KEY_DOWN;
    view->pages[0].selected = 0;
}

static void next_event(struct cli_view *view)
{
    const struct rs_profile *profile = view->profile;
    for (size_t step = 1; step < profile->events.count; step++) {
        uint32_t event = (uint32_t)((cli_view_event(view) + step) % profile->events.count);
        if (profile->events.items[event].role == RS_ROLE_MEASURE || profile->events.items[event].role == RS_ROLE_WALL) {
            view->event = event;
            return;
        }
    }
}

static void enter(struct cli_view *view, const struct cli_row *row)
{
    struct cli_page *page = cli_view_page(view), next = {page->kind};
    if (row->entry) {
        /* Where time is not its own, the question is where it went. */
        bool asks_where = !rs_sort_keys_have(&cli_groupings[page->grouping], RS_KEY_DSO);
        asks_where |= row->entry->self.period < row->entry->total.period / 2 &&
                      !rs_entry_function(view->breakdown, row->entry)->inlined;
        next = (struct cli_page){asks_where ? CLI_PAGE_CALLEES : CLI_PAGE_CALLERS, page->grouping, row->key};
    } else {
        next.subject = cli_view_function_key(view, row->node->frame);
    }
    page->selected = row->key;
    view->depth = RS_MIN(view->depth + 1, CLI_MOST_PAGES - 1);
    *cli_view_page(view) = next;
}

static bool set_open(struct cli_view *view, const struct cli_row *row, bool is_open)
{
    struct rs_map_entry *choice = rs_map_insert(&view->opened, row->key);
    if (choice)
        choice->value = is_open;
    cli_view_page(view)->selected = row->key;
    return choice != NULL;
}

static void go_back(struct cli_view *view)
{
    if (!view->depth)
        view->filter.size = 0;
    view->depth -= view->depth > 0;
}

/* False when out of memory. */
static bool navigate(struct cli_view *view, int key)
{
    struct cli_page *page = cli_view_page(view);
    const struct cli_row *row = view->rows.count ? &view->rows.items[page->cursor] : NULL;
    if (row && row->node && (key == CLI_KEY_RIGHT || key == '+' || key == '-'))
        return set_open(view, row, key != '-');
    if (row && row->is_open && page->cursor && key == CLI_KEY_LEFT)
        return set_open(view, row, false);
    if (row && (key == '\n' || key == CLI_KEY_RIGHT))
        enter(view, row);
    else if (key == CLI_KEY_LEFT || key == CLI_KEY_ERASE || key == ESCAPE)
        go_back(view);
    else if (key == '\t' && page->kind != CLI_PAGE_LIST)
        *page = (struct cli_page){page->kind == CLI_PAGE_CALLERS ? CLI_PAGE_CALLEES : CLI_PAGE_CALLERS, page->grouping,
                                  page->subject};
    return true;
}

static void arrange_list(struct cli_view *view, int key)
{
    view->depth = 0;
    view->is_typing = key == '/';
    view->by_total ^= key == 's';
    view->pages[0] = (struct cli_page){.grouping = (view->pages[0].grouping + (key == 'g')) % CLI_GROUPING_COUNT};
}

int cli_view_press(struct cli_view *view, int key, struct rs_error *error)
{
    struct cli_page *page = cli_view_page(view);
    size_t screenful = RS_MAX(view->style.lines, 8) - 7;
    if (key == CLI_KEY_RESIZE)
        return CLI_WISH_NONE;
    if (view->is_typing) {
        type_filter(view, key);
    } else if (view->overlay) {
        if (!move(&view->overlay_scroll, UINT16_MAX, screenful, key))
            view->overlay = CLI_OVERLAY_NONE;
        return CLI_WISH_NONE;
    } else if (key == 'q' || (key == 'z' && view->is_live && !view->has_ended)) {
        return key == 'q' ? CLI_WISH_QUIT : CLI_WISH_RESET;
    } else if (view->rows.count && move(&page->cursor, view->rows.count - 1, screenful, key)) {
        page->selected = page->cursor ? view->rows.items[page->cursor].key : 0;
        return CLI_WISH_NONE;
    } else if (key == '?' || key == 'h' || key == 'm') {
        view->overlay = key == 'm' ? CLI_OVERLAY_GAPS : CLI_OVERLAY_HELP;
        view->overlay_scroll = 0;
    } else if (key == 'p' || key == ' ') {
        view->is_paused = view->is_live && !view->is_paused;
    } else if (key == 'i') {
        view->shows_idle = !view->shows_idle;
    } else if (key == 'e') {
        next_event(view);
    } else if (key == '/' || key == 's' || key == 'g') {
        arrange_list(view, key);
    } else if (!navigate(view, key)) {
        return rs_fail_memory(error);
    }
    return cli_view_update(view, error);
}
