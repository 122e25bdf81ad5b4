/* SPDX-License-Identifier: MIT */
#include "output/common/sort_key.h"

#include <stdio.h>
#include <string.h>

#include "base/parse.h"
#include "profile/analysis.h"

static const struct {
    const char *name, *heading;
} known[RS_KEY_COUNT] = {
    [RS_KEY_COMM] = {"comm", "Command"},
    [RS_KEY_PID] = {"pid", "Pid:Command"},
    [RS_KEY_TID] = {"tid", "Tid:Command"},
    [RS_KEY_TGID] = {"tgid", "Tgid:Command"},
    [RS_KEY_CPU] = {"cpu", "CPU"},
    [RS_KEY_CGROUP] = {"cgroup", "Cgroup"},
    [RS_KEY_TIME] = {"time", "Time"},
    [RS_KEY_STATE] = {"state", "State"},
    [RS_KEY_WAKER] = {"waker", "Woken by"},
    [RS_KEY_SITE] = {"site", "Site"},
    [RS_KEY_DSO] = {"dso", "Shared Object"},
    [RS_KEY_SYM] = {"sym", "Symbol"},
    [RS_KEY_SYMOFF] = {"symoff", "Symbol Offset"},
    [RS_KEY_SRCLINE] = {"srcline", "Source:Line"},
    [RS_KEY_SRCFILE] = {"srcfile", "Source File"},
};

const char *rs_sort_key_name(enum rs_sort_key key)
{
    return known[key].name;
}

const char *rs_sort_key_heading(enum rs_sort_key key)
{
    return known[key].heading;
}

bool rs_sort_keys_have(const struct rs_sort_keys *keys, enum rs_sort_key key)
{
    for (size_t i = 0; i < keys->count; i++)
        if (keys->items[i] == key)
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
        " abort addr blocked cgroup_id code_page_size comm_nodigit cycles data_page_size dcacheline dso_daddr dso_from"
        " dso_size dso_to in_tx ins_lat latency local_ins_lat local_weight locked mem mispredict overhead_sys"
        " overhead_us parallelism parent phys_daddr snoop socket srcline_from srcline_to symbol_daddr symbol_from"
        " symbol_size symbol_to tlb trace trace_fields transaction type typeoff weight ";
    if (is_listed(perf_only, word))
        return rs_fail(error, EINVAL, "'%s' is a sort key of perf that ringside does not have", word);
    struct rs_suggestion suggestion = {.typed = word};
    char all[160] = "";
    for (size_t key = 0, used = 0; key < RS_KEY_COUNT; key++) {
        rs_suggestion_offer(&suggestion, known[key].name);
        used += (size_t)snprintf(all + used, sizeof all - used, " %s", known[key].name);
    }
    if (suggestion.nearest)
        return rs_fail(error, EINVAL, "unknown sort key '%s'; did you mean '%s'?", word, suggestion.nearest);
    return rs_fail(error, EINVAL, "unknown sort key '%s'; the keys are%s", word, all);
}

static int add_key(const char *word, struct rs_sort_keys *keys, struct rs_error *error)
{
    /* perf takes these as keys too, but they only name the order, which is always by weight. */
    if (is_listed(" overhead overhead_children period sample ", word))
        return 0;
    const char *name = is_listed(" symb symbo symbol ", word) ? "sym" : word;
    for (enum rs_sort_key key = 0; key < RS_KEY_COUNT; key++) {
        if (strcmp(known[key].name, name) != 0)
            continue;
        if (!rs_sort_keys_have(keys, key))
            keys->items[keys->count++] = key;
        return 0;
    }
    return refuse(word, error);
}

int rs_sort_keys_parse(const char *text, struct rs_sort_keys *keys, struct rs_error *error)
{
    static const char separators[] = ", \t\r\n";
    if (*text == '+')
        text++;
    else
        keys->count = 0;
    while (*(text += strspn(text, separators))) {
        char word[64];
        size_t length = strcspn(text, separators);
        snprintf(word, sizeof word, "%.*s", (int)RS_MIN(length, sizeof word), text);
        int result = add_key(word, keys, error);
        if (result < 0)
            return result;
        text += length;
    }
    return keys->count ? 0 : rs_fail(error, EINVAL, "no sort key is named; try comm,dso,sym");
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
    options->stacks |= rs_sort_keys_have(keys, RS_KEY_SITE);
    options->wall |= rs_sort_keys_have(keys, RS_KEY_STATE) || rs_sort_keys_have(keys, RS_KEY_WAKER);
    if (rs_sort_keys_have(keys, RS_KEY_TIME))
        options->time_quantum = time_quantum;
}
