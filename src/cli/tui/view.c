/* SPDX-License-Identifier: MIT */
/* Makes the rows of the present page. */
#include "cli/tui/view.h"

#include "base/error.h"
#include "output/common/labels.h"
#include "output/common/tidy.h"

/* The hottest path is open this far, until the user says otherwise. */
#define OPEN_DEPTH 10

const struct rs_sort_keys cli_groupings[CLI_GROUPING_COUNT] = {
    {{RS_KEY_DSO, RS_KEY_SYM}, 2},
    {{RS_KEY_COMM, RS_KEY_DSO, RS_KEY_SYM}, 3},
    {{RS_KEY_DSO}, 1},
    {{RS_KEY_TGID}, 1},
    {{RS_KEY_PID}, 1},
    [CLI_GROUPING_BY_SITE] = {{RS_KEY_COMM, RS_KEY_SITE}, 2},
};

uint32_t cli_view_event(const struct cli_view *view)
{
    const struct rs_profile *profile = view->profile;
    return view->event != RS_NONE           ? view->event
           : profile->wall_event != RS_NONE ? profile->wall_event
                                            : profile->main_event;
}

static uint64_t key_of(struct cli_view *view, const struct rs_sort_keys *keys, const struct rs_entry *entry)
{
    const struct rs_profile_function *function = rs_entry_function(view->breakdown, entry);
    /* Statics share a name. */
    uint64_t key = rs_sort_keys_have(keys, RS_KEY_SYM) && function->file
                       ? rs_hash_bytes(function->file, strlen(function->file), 0)
                       : 0;
    for (size_t i = 0; i < keys->count; i++) {
        const char *label = rs_entry_label(&view->scratch, view->breakdown, entry, keys->items[i], 0);
        key = rs_hash_bytes(label, strlen(label), key);
    }
    return key | 1;
}

uint64_t cli_view_function_key(struct cli_view *view, uint32_t frame)
{
    return key_of(view, &cli_groupings[0], &(struct rs_entry){.frame = frame});
}

static bool passes_filter(struct cli_view *view, const struct rs_entry *entry)
{
    const struct rs_sort_keys *keys = &view->breakdown->options.keys;
    bool passes = !view->filter.size;
    for (size_t i = 0; !passes && i < keys->count; i++)
        passes = strcasestr(rs_entry_label(&view->scratch, view->breakdown, entry, keys->items[i], 0),
                            rs_buffer_string(&view->filter)) != NULL;
    return passes;
}

static bool is_hidden(const struct cli_view *view, const struct rs_entry *entry)
{
    return !view->shows_all && !view->filter.size && rs_entry_is_boilerplate(view->breakdown, entry);
}

static bool list_entries(struct cli_view *view)
{
    struct rs_breakdown *breakdown = view->breakdown;
    rs_breakdown_sort(breakdown, view->by_total ? RS_ORDER_TOTAL : RS_ORDER_SELF);
    for (size_t i = 0; i < breakdown->entries.count; i++) {
        const struct rs_entry *entry = &breakdown->entries.items[i];
        if (passes_filter(view, entry) && !is_hidden(view, entry) &&
            !rs_vector_push(&view->rows, (struct cli_row){key_of(view, &breakdown->options.keys, entry), entry}))
            return false;
    }
    return true;
}

struct visit {
    uint32_t node;
    unsigned indent, depth;
    uint64_t parent_key;
};

/* A lone child stays under its parent, so that a long path does not run off the screen. */
static bool list_nodes(struct cli_view *view, uint64_t subject)
{
    const struct rs_tree_node *nodes = view->tree->nodes.items;
    RS_VECTOR(struct visit) pending = {0};
    bool ok =
        nodes->first_child == RS_NONE || rs_vector_push(&pending, (struct visit){nodes->first_child, 0, 0, subject});
    while (ok && pending.count) {
        struct visit visit = pending.items[--pending.count];
        const struct rs_tree_node *node = &nodes[visit.node];
        struct cli_row row = {rs_hash_pair(visit.parent_key, cli_view_function_key(view, node->frame)) | 1, NULL, node,
                              visit.indent};
        bool is_alone = nodes[node->parent].first_child == visit.node && node->next_sibling == RS_NONE;
        bool is_hot = node->weight.period > nodes->weight.period / 2;
        const struct rs_map_entry *choice = rs_map_find(&view->opened, row.key);
        row.is_open =
            node->first_child != RS_NONE && (choice ? choice->value : (is_alone || is_hot) && visit.depth < OPEN_DEPTH);
        ok = rs_vector_push(&view->rows, row);
        if (ok && node->next_sibling != RS_NONE)
            ok = rs_vector_push(&pending,
                                (struct visit){node->next_sibling, visit.indent, visit.depth, visit.parent_key});
        if (ok && row.is_open) {
            bool steps_in = !is_alone || !visit.depth || nodes[node->first_child].next_sibling != RS_NONE;
            ok = rs_vector_push(&pending, (struct visit){node->first_child, visit.indent + steps_in,
                                                         choice ? 1 : visit.depth + 1, row.key});
        }
    }
    rs_vector_free(&pending);
    return ok;
}

static int list_tree(struct cli_view *view, const struct cli_page *page, struct rs_error *error)
{
    struct rs_breakdown *breakdown = view->breakdown;
    for (size_t i = 0; i < breakdown->entries.count; i++) {
        const struct rs_entry *entry = &breakdown->entries.items[i];
        if (key_of(view, &breakdown->options.keys, entry) != page->subject)
            continue;
        view->subject = entry;
        bool hides_boilerplate = !view->shows_all && !rs_is_kernel_boilerplate(rs_entry_function(breakdown, entry));
        if (view->tree && view->tree->hides_boilerplate != hides_boilerplate) {
            rs_call_tree_free(view->tree);
            view->tree = NULL;
        }
        if (!view->tree && !(view->tree = rs_call_tree_new(breakdown, RS_KEY_SYM, error)))
            return -ENOMEM;
        view->tree->hides_boilerplate = hides_boilerplate;
        view->tree->least_period = entry->total.period / 2000;
        int result = rs_call_tree_build(view->tree, entry,
                                        page->kind == CLI_PAGE_CALLERS ? RS_TREE_CALLERS : RS_TREE_CALLEES, error);
        return result < 0 || list_nodes(view, page->subject + page->kind) ? result : rs_fail_memory(error);
    }
    return 0;
}

static void drop_breakdown(struct cli_view *view)
{
    view->rows.count = 0;
    rs_call_tree_free(view->tree);
    rs_breakdown_free(view->breakdown);
    view->tree = NULL;
    view->breakdown = NULL;
}

int cli_view_update(struct cli_view *view, struct rs_error *error)
{
    struct cli_page *page = cli_view_page(view);
    struct rs_breakdown_options options = {cli_view_event(view), cli_groupings[page->grouping], true};
    view->profile = view->idle.count && !view->shows_idle ? &view->idle.rest : view->whole;
    if (!view->breakdown || view->breakdown->profile != view->profile ||
        view->breakdown->options.event != options.event || view->grouping != page->grouping) {
        drop_breakdown(view);
        view->grouping = page->grouping;
        if (!(view->breakdown = rs_breakdown_new(view->profile, &options, error)))
            return -ENOMEM;
    }
    view->rows.count = 0;
    view->subject = NULL;
    int result = page->kind != CLI_PAGE_LIST ? list_tree(view, page, error)
                 : list_entries(view)        ? 0
                                             : rs_fail_memory(error);
    page->cursor = page->selected && view->rows.count ? RS_MIN(page->cursor, view->rows.count - 1) : 0;
    for (size_t i = 0; i < view->rows.count; i++)
        if (view->rows.items[i].key == page->selected)
            page->cursor = i;
    return result;
}

int cli_view_show(struct cli_view *view, struct rs_profile *profile, struct rs_error *error)
{
    drop_breakdown(view);
    rs_findings_free(&view->findings);
    /* Every wait ends in the scheduler, so the program's own functions say more. */
    if (!view->profile && view->event == RS_NONE && profile->wall_event != RS_NONE && !view->by_total)
        view->pages[0].grouping = CLI_GROUPING_BY_SITE;
    view->profile = view->whole = profile;
    rs_idle_free(&view->idle);
    if (!rs_profile_tidy(profile, view->shows_all) || !rs_idle_find(&view->idle, profile))
        return rs_fail_memory(error);
    int result = rs_findings_gather(&view->findings, profile, view->tally, error);
    return result < 0 ? result : cli_view_update(view, error);
}

void cli_view_free(struct cli_view *view)
{
    drop_breakdown(view);
    rs_findings_free(&view->findings);
    rs_idle_free(&view->idle);
    rs_vector_free(&view->rows);
    rs_map_free(&view->opened);
    rs_buffer_free(&view->filter);
    rs_buffer_free(&view->scratch);
}
