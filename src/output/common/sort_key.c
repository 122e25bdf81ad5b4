/* SPDX-License-Identifier: MIT */
#include "output/common/sort_key.h"

#include <stdio.h>
#include <string.h>

#include "base/parse.h"
#include "profile/hardware/hardware.h"

static const struct {
    const char *name, *heading, *plain_heading;
} known[RS_KEY_COUNT] = {
    [RS_KEY_COMM] = {"comm", "Command"},
    [RS_KEY_PID] = {"pid", "Pid:Command", "Thread"},
    [RS_KEY_TID] = {"tid", "Tid:Command", "Thread"},
    [RS_KEY_TGID] = {"tgid", "Tgid:Command", "Process"},
    [RS_KEY_CPU] = {"cpu", "CPU"},
    [RS_KEY_CGROUP] = {"cgroup", "Cgroup"},
    [RS_KEY_TIME] = {"time", "Time"},
    [RS_KEY_STATE] = {"state", "State"},
    [RS_KEY_WAKER] = {"waker", "Woken by"},
    [RS_KEY_SITE] = {"site", "Site", "Function"},
    [RS_KEY_LINE] = {"line", "Line"},
    [RS_KEY_PARENT] = {"parent", "Parent symbol", "Under"},
    [RS_KEY_DSO] = {"dso", "Shared Object", "File"},
    [RS_KEY_SYM] = {"sym", "Symbol", "Function"},
    [RS_KEY_SYMOFF] = {"symoff", "Symbol Offset", "Address"},
    [RS_KEY_SRCLINE] = {"srcline", "Source:Line", "Source line"},
    [RS_KEY_SRCFILE] = {"srcfile", "Source File", "Source file"},
};

const char *rs_sort_key_name(const struct rs_sort_keys *keys, enum rs_sort_key key)
{
    return rs_sort_key_is_label(key) ? keys->labels[key - RS_KEY_LABEL] : known[key].name;
}

const char *rs_sort_key_heading(const struct rs_sort_keys *keys, enum rs_sort_key key)
{
    if (!rs_sort_key_is_label(key))
        return known[key].heading;
    const char *name = rs_sort_key_name(keys, key);
    const struct rs_label_key *found = rs_label_key_find(name);
    return found->heading ? found->heading : name + strlen(found->name);
}

const char *rs_sort_key_plain_heading(const struct rs_sort_keys *keys, enum rs_sort_key key)
{
    if (key == RS_KEY_SITE && rs_sort_keys_have(keys, RS_KEY_SYM))
        return "Called from";
    if (rs_sort_key_is_label(key) && rs_label_key_find(rs_sort_key_name(keys, key))->plain_heading)
        return rs_label_key_find(rs_sort_key_name(keys, key))->plain_heading;
    return known[key].plain_heading ? known[key].plain_heading : rs_sort_key_heading(keys, key);
}

enum rs_label_form rs_sort_key_form(const struct rs_sort_keys *keys, enum rs_sort_key key)
{
    return rs_sort_key_is_label(key) ? rs_label_key_find(rs_sort_key_name(keys, key))->form : RS_FORM_PLAIN;
}

const struct rs_label *rs_sort_key_label(const struct rs_sort_keys *keys, enum rs_sort_key key,
                                         const struct rs_profile *profile, uint32_t context)
{
    return rs_labels_find(profile->labels, profile->contexts.items[context].labels, rs_sort_key_name(keys, key));
}

bool rs_sort_keys_have(const struct rs_sort_keys *keys, enum rs_sort_key key)
{
    for (size_t i = 0; i < keys->count; i++)
        if (keys->items[i] == key)
            return true;
    return false;
}

bool rs_sort_keys_have_code(const struct rs_sort_keys *keys)
{
    for (size_t i = 0; i < keys->count; i++)
        if (rs_sort_key_is_code(keys->items[i]))
            return true;
    return false;
}

bool rs_sort_keys_need(const struct rs_sort_keys *keys, const struct rs_analyser *analyser)
{
    for (size_t i = 0; i < keys->count; i++)
        if (rs_sort_key_is_label(keys->items[i]) &&
            rs_label_key_find(rs_sort_key_name(keys, keys->items[i]))->analyser == analyser)
            return true;
    return false;
}

static bool is_listed(const char *words, const char *word)
{
    char spaced[80];
    snprintf(spaced, sizeof spaced, " %s ", word);
    return strstr(words, spaced) != NULL;
}

static int refuse(const char *word, struct rs_error *error)
{
    static const char perf_only[] =
        " addr cache callchain_branch_abort callchain_branch_cycles callchain_branch_predicted cgroup_id code_page_size"
        " comm_nodigit dso_size dtlb ipc_lbr latency memory op overhead_sys overhead_us parallelism simd socket"
        " symbol_iaddr symbol_size transaction type typecln typeoff weight1 weight2 weight3 ";
    if (is_listed(perf_only, word))
        return rs_fail(error, EINVAL, "'%s' is a sort key of perf that ringside does not have", word);
    if (strcmp(word, "trace_fields") == 0)
        return rs_fail(error, EINVAL, "trace_fields needs a recording of tracepoints");
    struct rs_suggestion suggestion = {.typed = word};
    char all[400] = "";
    for (size_t key = 0, used = 0; key < RS_KEY_COUNT && used < sizeof all; key++) {
        if (!known[key].name)
            continue;
        rs_suggestion_offer(&suggestion, known[key].name);
        used += (size_t)snprintf(all + used, sizeof all - used, " %s", known[key].name);
    }
    for (size_t i = 0; rs_label_key_at(i); i++)
        rs_suggestion_offer(&suggestion, rs_label_key_at(i)->name);
    if (suggestion.nearest)
        return rs_fail(error, EINVAL, "unknown sort key '%s'; did you mean '%s'?", word, suggestion.nearest);
    return rs_fail(error, EINVAL, "unknown sort key '%s'; the keys are%s, and more that 'ringside help report' lists",
                   word, all);
}

static int add_label_key(const char *word, struct rs_sort_keys *keys, struct rs_error *error)
{
    for (enum rs_sort_key key = RS_KEY_LABEL; key <= RS_KEY_LAST_LABEL; key++) {
        if (!rs_sort_keys_have(keys, key)) {
            snprintf(keys->labels[key - RS_KEY_LABEL], RS_LABEL_NAME_SIZE, "%s", word);
            keys->items[keys->count++] = key;
        }
        if (strcmp(rs_sort_key_name(keys, key), word) == 0)
            return 0;
    }
    return rs_fail(error, EINVAL, "'%s' is one sort key too many: %d of its kind can go together", word,
                   RS_MOST_LABELS);
}

static int add_key(const char *word, struct rs_sort_keys *keys, struct rs_error *error)
{
    /* perf takes these as keys too, but they only name the order, which is always by weight. */
    if (is_listed(" overhead overhead_children period sample ", word))
        return 0;
    const char *name = is_listed(" symb symbo symbol ", word) ? "sym" : word;
    for (enum rs_sort_key key = 0; key < RS_KEY_COUNT; key++) {
        if (!known[key].name || strcmp(known[key].name, name) != 0)
            continue;
        if (!rs_sort_keys_have(keys, key))
            keys->items[keys->count++] = key;
        return 0;
    }
    return rs_label_key_find(word) ? add_label_key(word, keys, error) : refuse(word, error);
}

int rs_sort_keys_parse(const char *text, struct rs_sort_keys *keys, struct rs_error *error)
{
    static const char separators[] = ", \t\r\n";
    if (*text == '+')
        text++;
    else
        keys->count = 0;
    while (*(text += strspn(text, separators))) {
        char word[RS_LABEL_NAME_SIZE];
        size_t length = strcspn(text, separators);
        snprintf(word, sizeof word, "%.*s", (int)RS_MIN(length, sizeof word), text);
        int result = add_key(word, keys, error);
        if (result < 0)
            return result;
        text += length;
    }
    return keys->count ? 0 : rs_fail(error, EINVAL, "no sort key is named; try comm,dso,sym");
}

bool rs_is_sort_key(const char *word)
{
    return add_key(word, &(struct rs_sort_keys){0}, NULL) == 0;
}

void rs_sort_keys_prepare(const struct rs_sort_keys *keys, uint64_t time_quantum, struct rs_analysis_options *options)
{
    bool lines = rs_sort_keys_have(keys, RS_KEY_SRCLINE) || rs_sort_keys_have(keys, RS_KEY_SRCFILE);
    if (lines || rs_sort_keys_have(keys, RS_KEY_SYMOFF)) {
        enum rs_detail needed = lines ? RS_DETAIL_LINES : RS_DETAIL_ADDRESSES;
        options->detail = RS_MAX(options->detail, needed);
        /* A sample belongs to the line of its address, which inline frames would part from its function. */
        options->inline_frames = false;
    }
    options->threads_by_name = !rs_sort_keys_have(keys, RS_KEY_PID) && !rs_sort_keys_have(keys, RS_KEY_TID) &&
                               !rs_sort_keys_have(keys, RS_KEY_TGID);
    options->by_cpu |= rs_sort_keys_have(keys, RS_KEY_CPU);
    options->by_cgroup |= rs_sort_keys_have(keys, RS_KEY_CGROUP);
    options->stacks |= rs_sort_keys_have(keys, RS_KEY_SITE) || rs_sort_keys_have(keys, RS_KEY_LINE);
    if (rs_sort_keys_have(keys, RS_KEY_LINE))
        options->detail = RS_MAX(options->detail, RS_DETAIL_LINES);
    if (rs_sort_keys_have(keys, RS_KEY_PARENT) && !options->filter.parent)
        options->filter.parent = RS_DEFAULT_PARENT;
    options->wall |= rs_sort_keys_have(keys, RS_KEY_STATE) || rs_sort_keys_have(keys, RS_KEY_WAKER);
    if (rs_sort_keys_have(keys, RS_KEY_TIME))
        options->time_quantum = time_quantum;
    for (enum rs_sort_key key = RS_KEY_LABEL; key <= RS_KEY_LAST_LABEL && rs_sort_keys_have(keys, key); key++) {
        const struct rs_label_key *found = rs_label_key_find(rs_sort_key_name(keys, key));
        rs_analysis_keep_label(options, rs_sort_key_name(keys, key));
        options->wall |= found->needs_wall;
        if (found->analyser && found->analyser != &rs_branch_analyser)
            rs_analysis_use(options, found->analyser, NULL);
    }
    if (rs_sort_keys_need(keys, &rs_branch_analyser))
        rs_analysis_use(options, &rs_branch_analyser, NULL);
}
