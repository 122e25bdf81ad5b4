/* SPDX-License-Identifier: MIT */
#include "output/common/explanation.h"

#include "base/text.h"
#include "latency/wait_places.h"

enum {
    /* In percent of the whole: less gets no line, and running time of less is not told apart by function. */
    LEAST_LINE = 1,
    LEAST_FUNCTION = 10,
    /* In percent of a mixed line. */
    MOST_OF_IT = 75,
    /* Besides the one in the thread that is explained. */
    LINKS_TOLD = 3,
};

struct maker {
    struct rs_explanation *explanation;
    const struct rs_profile *profile;
    const struct rs_path *path;
    const struct rs_path_part *parts;
    size_t count;
    struct rs_wait_places places;
    struct rs_map time_by_site, line_by_key;
};

/* To be under these says nothing. */
static bool is_start_up(const char *name)
{
    return strcmp(name, "_start") == 0 || strcmp(name, "main") == 0 || strcmp(name, "start_thread") == 0 ||
           rs_starts_with(name, "clone");
}

static const char *site_name(const struct maker *maker, uint32_t stack, bool is_wait)
{
    if (stack == RS_NONE)
        return NULL;
    uint32_t site = is_wait ? rs_wait_place(&maker->places, stack) : rs_stack_site(maker->profile, stack);
    return rs_stack_function(maker->profile, site)->name;
}

/* The nearest site that has a name, from `stack` outwards; RS_NONE when that says nothing. */
static uint32_t named_site(const struct rs_profile *profile, uint32_t stack)
{
    for (; stack != RS_NONE; stack = profile->stacks.items[stack].parent) {
        stack = rs_stack_site(profile, stack);
        const struct rs_profile_function *function = rs_stack_function(profile, stack);
        if (function->named)
            return is_start_up(function->name) ? RS_NONE : stack;
    }
    return RS_NONE;
}

static uint64_t hash_site(const struct maker *maker, uint32_t stack, bool is_wait, uint64_t seed)
{
    const char *name = site_name(maker, stack, is_wait);
    return name ? rs_hash_bytes(name, strlen(name), seed) : rs_hash_u64(seed);
}

/* Equal for the parts of one thread that held up the same waits, and ended alike. */
static uint64_t hash_setting(const struct maker *maker, const struct rs_path_part *part)
{
    uint32_t words[] = {part->thread, part->is_unknown, part->state, part->reason,
                        part->ending, part->waker,      part->delay, part->stack == RS_NONE};
    uint64_t hash = rs_hash_bytes(words, sizeof words, 0);
    for (uint32_t at = part->link; at != RS_NONE; at = maker->path->links.items[at].parent) {
        const struct rs_path_link *link = &maker->path->links.items[at];
        hash = hash_site(maker, link->stack, true, rs_hash_pair(hash, (uint64_t)link->thread << 8 | link->reason));
    }
    return hash;
}

static uint64_t hash_place(const struct maker *maker, const struct rs_path_part *part)
{
    return hash_site(maker, part->stack, part->state == RS_STATE_BLOCKED, hash_setting(maker, part));
}

static bool add_time(struct rs_map *map, uint64_t key, uint64_t time)
{
    struct rs_map_entry *entry = rs_map_insert(map, key);
    if (entry)
        entry->value += time;
    return entry != NULL;
}

static uint64_t line_key(const struct maker *maker, const struct rs_path_part *part)
{
    uint64_t place = hash_place(maker, part), whole = maker->path->end - maker->path->start;
    bool is_minor = rs_map_find(&maker->time_by_site, place)->value < whole / 100 * LEAST_FUNCTION;
    return is_minor && part->state != RS_STATE_BLOCKED ? hash_setting(maker, part) : place;
}

static bool learn_places(struct maker *maker)
{
    const struct rs_profile *profile = maker->places.profile = maker->profile;
    for (size_t i = 0; i < profile->rows.count; i++)
        if (profile->contexts.items[profile->rows.items[i].context].state == RS_STATE_BLOCKED &&
            !rs_wait_places_learn(&maker->places, profile->rows.items[i].stack))
            return false;
    return true;
}

static bool gather_lines(struct maker *maker)
{
    struct rs_explanation *explanation = maker->explanation;
    const struct rs_path_part *end = maker->parts + maker->count;
    for (const struct rs_path_part *part = maker->parts; part < end; part++)
        if (!add_time(&maker->time_by_site, hash_place(maker, part), part->duration))
            return false;
    for (const struct rs_path_part *part = maker->parts; part < end; part++) {
        struct rs_explanation_line *line = rs_map_item(&maker->line_by_key, line_key(maker, part), &explanation->lines,
                                                       (struct rs_explanation_line){0, part, part->stack});
        if (!line)
            return false;
        line->duration += part->duration;
        line->is_mixed |= hash_place(maker, part) != hash_place(maker, line->largest);
    }
    return true;
}

/* The innermost caller that most of the line's time is under. */
static bool find_common_caller(const struct maker *maker, struct rs_explanation_line *line)
{
    const struct rs_profile *profile = maker->profile;
    struct rs_map below = {0};
    uint64_t key = line_key(maker, line->largest);
    bool ok = true;
    line->stack = RS_NONE;
    for (const struct rs_path_part *part = maker->parts; ok && part < maker->parts + maker->count; part++) {
        if (line_key(maker, part) != key)
            continue;
        for (uint32_t at = part->stack; ok && at != RS_NONE; at = profile->stacks.items[at].parent)
            ok = add_time(&below, at, part->duration);
    }
    /* Those nodes are all on one stack, where a callee has the higher index. */
    for (const struct rs_map_entry *entry = NULL; (entry = rs_map_next(&below, entry));)
        if (entry->value > line->duration / 100 * MOST_OF_IT && (line->stack == RS_NONE || entry->key > line->stack))
            line->stack = (uint32_t)entry->key;
    rs_map_free(&below);
    line->stack = named_site(profile, line->stack);
    return ok;
}

void rs_explain_thread(struct rs_buffer *out, const struct rs_profile *profile, uint32_t thread)
{
    rs_buffer_printf(out, "%s (%d)", profile->threads.items[thread].comm, profile->threads.items[thread].tid);
}

static const char *channel_wait(const struct rs_profile *profile, uint32_t stack)
{
    for (; stack != RS_NONE && rs_stack_function(profile, stack)->kind == RS_CODE_KERNEL;
         stack = profile->stacks.items[stack].parent) {
        const char *name = rs_stack_function(profile, stack)->name;
        if (strstr(name, "pipe_"))
            return "waited on a pipe";
        if (rs_starts_with(name, "sock_") || strstr(name, "recvmsg") || strstr(name, "sendmsg") ||
            strstr(name, "accept"))
            return "waited on a socket";
    }
    return "waited on a pipe or socket";
}

const char *rs_explain_wait(const struct rs_profile *profile, uint32_t stack, enum rs_wait_reason reason,
                            enum rs_futex_use use)
{
    static const char *const reasons[RS_WAIT_REASON_COUNT] = {
        [RS_WAIT_LOCK] = "waited on a lock",
        [RS_WAIT_DISK] = "waited for the disk",
        [RS_WAIT_SLEEP] = "slept",
        [RS_WAIT_CHILD] = "waited for a child",
        [RS_WAIT_PAGE_FAULT] = "waited for a page",
        [RS_WAIT_POLL] = "waited for an event",
    };
    static const char *const uses[RS_FUTEX_OTHER + 1] = {
        [RS_FUTEX_CONDITION] = "waited on a condition",
        [RS_FUTEX_SEMAPHORE] = "waited on a semaphore",
        [RS_FUTEX_OTHER] = "waited for another thread",
    };
    if (reason == RS_WAIT_NETWORK)
        return channel_wait(profile, stack);
    return uses[use] ? uses[use] : reasons[reason] ? reasons[reason] : "was blocked";
}

static void put_site(struct rs_buffer *out, const char *before, const struct maker *maker, uint32_t stack, bool is_wait)
{
    if (stack != RS_NONE)
        rs_buffer_printf(out, "%s%s", before, site_name(maker, stack, is_wait));
}

static void put_ending(struct rs_buffer *out, const struct maker *maker, const struct rs_path_part *part)
{
    bool had_outsiders = maker->profile->account.outside_wakers;
    if (part->ending == RS_ENDING_THREAD) {
        rs_buffer_text(out, " until ");
        rs_explain_thread(out, maker->profile, part->waker);
        rs_buffer_text(out, ", which was not recorded, woke it");
    } else if (part->ending == RS_ENDING_NONE) {
        rs_buffer_text(out, " past the end of the recording");
    } else if (part->ending == RS_ENDING_UNSEEN && part->reason != RS_WAIT_SLEEP) {
        rs_buffer_text(out, " (waker unknown)");
    } else if (part->reason != RS_WAIT_SLEEP && part->reason != RS_WAIT_DISK) {
        rs_buffer_text(out, had_outsiders ? " until a timer, an interrupt or a task outside the container woke it"
                                          : " until a timer or an interrupt woke it");
    }
}

static void put_deed(struct rs_buffer *out, const struct maker *maker, const struct rs_explanation_line *line)
{
    static const char *const delays[] = {
        [RS_DELAY_TASKS] = " waited for a CPU",
        [RS_DELAY_QUOTA] = " was held back by its cgroup's CPU quota",
        [RS_DELAY_HYPERVISOR] = " lost its CPU to the hypervisor",
    };
    const struct rs_profile *profile = maker->profile;
    const struct rs_path_part *part = line->largest;
    if (part->is_unknown) {
        rs_buffer_text(out, "unknown: the recording does not cover that time");
        return;
    }
    rs_explain_thread(out, profile, part->thread);
    if (part->state == RS_STATE_RUNNING && part->stack == RS_NONE) {
        rs_buffer_text(out, " ran unknown code, with no sample");
    } else if (part->state == RS_STATE_RUNNING) {
        rs_buffer_text(out, line->is_mixed ? " ran several functions" : " ran");
        put_site(out, line->is_mixed ? ", mostly under " : " ", maker, line->stack, false);
    } else if (part->state == RS_STATE_RUNNABLE) {
        rs_buffer_text(out, delays[part->delay]);
        put_site(out, line->is_mixed ? ", mostly under " : " in ", maker, line->stack, false);
    } else {
        rs_buffer_printf(out, " %s", rs_explain_wait(profile, part->stack, part->reason, part->use));
        put_site(out, " in ", maker, line->stack, true);
        put_ending(out, maker, part);
    }
}

/* The thread that is explained goes by its function, as the heading has named it. */
static void put_link(struct rs_buffer *out, const struct maker *maker, const struct rs_path_link *link, bool is_queued)
{
    const struct rs_profile *profile = maker->profile;
    bool by_function = link->parent == RS_NONE && link->stack != RS_NONE, is_lock = link->use == RS_FUTEX_LOCK;
    rs_buffer_text(out, !is_lock ? ", while " : is_queued ? ", next for the lock that " : ", holding the lock that ");
    if (by_function)
        put_site(out, "", maker, link->stack, true);
    else
        rs_explain_thread(out, profile, link->thread);
    rs_buffer_printf(out, " %s", is_lock ? "wanted" : rs_explain_wait(profile, link->stack, link->reason, link->use));
    if (!by_function)
        put_site(out, " in ", maker, link->stack, true);
}

static bool write_line(struct maker *maker, struct rs_explanation_line *line)
{
    const struct rs_profile *profile = maker->profile;
    const struct rs_path_part *part = line->largest;
    struct rs_buffer text = {0};
    put_deed(&text, maker, line);
    bool is_queued = part->state == RS_STATE_RUNNABLE && rs_futex_use_of(profile, part->stack) == RS_FUTEX_LOCK;
    size_t seen = 0;
    for (uint32_t at = part->link; at != RS_NONE; at = maker->path->links.items[at].parent, seen++) {
        const struct rs_path_link *link = &maker->path->links.items[at];
        if (link->parent == RS_NONE && seen > LINKS_TOLD)
            rs_buffer_printf(&text, ", and so on through %zu more", seen - LINKS_TOLD);
        if (link->parent == RS_NONE || seen < LINKS_TOLD)
            put_link(&text, maker, link, is_queued && !seen);
    }
    line->text = rs_string_table_intern(&maker->explanation->strings, rs_buffer_string(&text));
    bool ok = line->text && !text.failed;
    rs_buffer_free(&text);
    return ok;
}

static int compare_lines(const void *left, const void *right)
{
    const struct rs_explanation_line *a = left, *b = right;
    return a->duration != b->duration ? RS_COMPARE(b->duration, a->duration) : RS_COMPARE(a->largest, b->largest);
}

bool rs_explanation_make(struct rs_explanation *explanation, const struct rs_profile *profile,
                         const struct rs_path *path, bool of_meanwhile, size_t most_lines)
{
    struct maker maker = {explanation, profile, path, of_meanwhile ? path->meanwhile.items : path->parts.items,
                          of_meanwhile ? path->meanwhile.count : path->parts.count};
    *explanation = (struct rs_explanation){0};
    bool ok = !maker.count || (learn_places(&maker) && gather_lines(&maker));
    rs_vector_sort(&explanation->lines, compare_lines);
    size_t kept = 0;
    for (size_t i = 0; ok && i < explanation->lines.count; i++) {
        struct rs_explanation_line *line = &explanation->lines.items[i];
        if (i >= most_lines || ((i || of_meanwhile) && line->duration < (path->end - path->start) / 100 * LEAST_LINE)) {
            explanation->rest += line->duration;
            continue;
        }
        kept++;
        ok = !line->is_mixed || find_common_caller(&maker, line);
        if (line->stack != RS_NONE && line->largest->state == RS_STATE_RUNNING)
            line->stack = rs_stack_site(profile, line->stack);
        ok = ok && write_line(&maker, line);
    }
    explanation->lines.count = ok ? kept : 0;
    rs_wait_places_free(&maker.places);
    rs_map_free(&maker.time_by_site);
    rs_map_free(&maker.line_by_key);
    return ok;
}

void rs_explanation_free(struct rs_explanation *explanation)
{
    rs_vector_free(&explanation->lines);
    rs_string_table_free(&explanation->strings);
}
