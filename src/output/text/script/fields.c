/* SPDX-License-Identifier: MIT */
#include "output/text/script/fields.h"

#include <stdio.h>

#include "base/parse.h"

#define ANY_WEIGHT (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)

static const struct {
    const char *name;
    uint32_t field;
    uint64_t needs;   /* any of these PERF_SAMPLE_* bits */
    const char *flag; /* of perf record, which gives it */
} known[] = {
    {"comm", RS_FIELD_COMM, 0, NULL},
    {"pid", RS_FIELD_PID, PERF_SAMPLE_TID, NULL},
    {"tid", RS_FIELD_TID, PERF_SAMPLE_TID, NULL},
    {"cpu", RS_FIELD_CPU, PERF_SAMPLE_CPU, "--sample-cpu"},
    {"misc", RS_FIELD_MISC, 0, NULL},
    {"tod", RS_FIELD_TOD, PERF_SAMPLE_TIME, "-k"},
    {"time", RS_FIELD_TIME, PERF_SAMPLE_TIME, "-T"},
    {"period", RS_FIELD_PERIOD, 0, NULL},
    {"event", RS_FIELD_EVENT, 0, NULL},
    {"trace", RS_FIELD_TRACE, PERF_SAMPLE_RAW, NULL},
    {"addr", RS_FIELD_ADDR, PERF_SAMPLE_ADDR, "-d"},
    {"data_src", RS_FIELD_DATA_SRC, PERF_SAMPLE_DATA_SRC, "-d"},
    {"weight", RS_FIELD_WEIGHT, ANY_WEIGHT, "-W"},
    {"ins_lat", RS_FIELD_INS_LAT, PERF_SAMPLE_WEIGHT_STRUCT, "-W"},
    {"retire_lat", RS_FIELD_RETIRE_LAT, PERF_SAMPLE_WEIGHT_STRUCT, "-W"},
    {"cgroup", RS_FIELD_CGROUP, PERF_SAMPLE_CGROUP, "--all-cgroups"},
    {"ip", RS_FIELD_IP, PERF_SAMPLE_IP, NULL},
    {"sym", RS_FIELD_SYM, 0, NULL},
    {"symoff", RS_FIELD_SYMOFF, 0, NULL},
    {"dso", RS_FIELD_DSO, 0, NULL},
    {"dsoff", RS_FIELD_DSOFF, 0, NULL},
    {"srcline", RS_FIELD_SRCLINE, 0, NULL},
    {"iregs", RS_FIELD_IREGS, PERF_SAMPLE_REGS_INTR, "--intr-regs"},
    {"uregs", RS_FIELD_UREGS, PERF_SAMPLE_REGS_USER, "--user-regs"},
    {"brstack", RS_FIELD_BRSTACK, PERF_SAMPLE_BRANCH_STACK, "-b"},
    {"brstacksym", RS_FIELD_BRSTACKSYM, PERF_SAMPLE_BRANCH_STACK, "-b"},
    {"brstackoff", RS_FIELD_BRSTACKOFF, PERF_SAMPLE_BRANCH_STACK, "-b"},
    {"phys_addr", RS_FIELD_PHYS_ADDR, PERF_SAMPLE_PHYS_ADDR, "--phys-data"},
    {"data_page_size", RS_FIELD_DATA_PAGE_SIZE, PERF_SAMPLE_DATA_PAGE_SIZE, "--data-page-size"},
    {"code_page_size", RS_FIELD_CODE_PAGE_SIZE, PERF_SAMPLE_CODE_PAGE_SIZE, "--code-page-size"},
    /* Only samples that perf makes from a hardware trace have these; for any other, it too shows nothing. */
    {"flags", RS_FIELD_FLAGS, 0, NULL},
    {"callindent", 0, 0, NULL},
    {"synth", 0, 0, NULL},
    {"ipc", 0, 0, NULL},
    {"machine_pid", 0, 0, NULL},
    {"vcpu", 0, 0, NULL},
};

static int find_field(const char *name, uint32_t *field, struct rs_error *error)
{
    static const char *const perf_only[] = {"bpf-output", "brcntr", "brstackdisasm", "brstackinsn", "brstackinsnlen",
                                            "disasm",     "insn",   "insnlen",       "metric",      "srccode"};
    struct rs_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < RS_COUNT_OF(known); i++) {
        *field = known[i].field;
        if (strcmp(known[i].name, name) == 0)
            return 0;
        rs_suggestion_offer(&suggestion, known[i].name);
    }
    for (size_t i = 0; i < RS_COUNT_OF(perf_only); i++)
        if (strcmp(perf_only[i], name) == 0)
            return rs_fail(error, EINVAL, "'%s' is a field of perf script that ringside does not have", name);
    if (suggestion.nearest)
        return rs_fail(error, EINVAL, "unknown field '%s'; did you mean '%s'?", name, suggestion.nearest);
    return rs_fail(error, EINVAL, "unknown field '%s'", name);
}

/* Takes "TYPE:" off the text, and gives a bit for each type that is meant; 0 for an unknown one. */
static unsigned take_types(const char **text)
{
    static const struct {
        const char *prefix;
        unsigned types;
    } prefixes[] = {
        {"hw:", 1 << PERF_TYPE_HARDWARE | 1 << PERF_TYPE_HW_CACHE},
        {"sw:", 1 << PERF_TYPE_SOFTWARE},
        {"trace:", 1 << PERF_TYPE_TRACEPOINT},
        {"raw:", 1 << PERF_TYPE_RAW},
        {"break:", 1 << PERF_TYPE_BREAKPOINT},
    };
    for (size_t i = 0; i < RS_COUNT_OF(prefixes); i++) {
        if (strncmp(*text, prefixes[i].prefix, strlen(prefixes[i].prefix)) == 0) {
            *text += strlen(prefixes[i].prefix);
            return prefixes[i].types;
        }
    }
    return strchr(*text, ':') ? 0 : ~0U;
}

int rs_field_choice_parse(const char *text, struct rs_field_choice *choice, struct rs_error *error)
{
    static const char separators[] = ", \t\r\n";
    unsigned types = take_types(&text);
    if (!types)
        return rs_fail(error, EINVAL, "the type before ':' must be hw, sw, trace, raw or break");
    uint32_t added = 0, removed = 0;
    bool replaces = false, adjusts = false;
    for (size_t length; *(text += strspn(text, separators)); text += length) {
        char word[64];
        uint32_t field;
        length = strcspn(text, separators);
        snprintf(word, sizeof word, "%.*s", (int)RS_MIN(length, sizeof word), text);
        bool has_sign = word[0] == '+' || word[0] == '-';
        if (find_field(word + has_sign, &field, error) < 0)
            return -EINVAL;
        *(word[0] == '-' ? &removed : &added) |= field;
        *(has_sign ? &adjusts : &replaces) = true;
    }
    if (replaces && adjusts)
        return rs_fail(error, EINVAL, "either list the fields, or change the list with + and -, but not both at once");
    if (!replaces && !adjusts && types == ~0U)
        return rs_fail(error, EINVAL, "no field is named");
    for (unsigned type = 0; type <= PERF_TYPE_MAX; type++) {
        if (!(types >> type & 1))
            continue;
        choice->by_type[type].replaced |= !adjusts;
        choice->by_type[type].added = ((adjusts ? choice->by_type[type].added : 0) | added) & ~removed;
        choice->by_type[type].removed = ((adjusts ? choice->by_type[type].removed : 0) & ~added) | removed;
    }
    return 0;
}

bool rs_event_has_stacks(const struct perf_event_attr *attr)
{
    return attr->sample_type & PERF_SAMPLE_CALLCHAIN;
}

static uint32_t default_fields(const struct perf_event_attr *attr, bool json)
{
    const uint32_t who = RS_FIELD_COMM | RS_FIELD_TID | RS_FIELD_CPU | RS_FIELD_TIME | RS_FIELD_EVENT;
    const uint32_t where = RS_FIELD_IP | RS_FIELD_SYM | RS_FIELD_SYMOFF | RS_FIELD_DSO;
    const uint32_t memory = RS_FIELD_ADDR | RS_FIELD_DATA_SRC | RS_FIELD_WEIGHT | RS_FIELD_INS_LAT |
                            RS_FIELD_RETIRE_LAT | RS_FIELD_PHYS_ADDR | RS_FIELD_DATA_PAGE_SIZE |
                            RS_FIELD_CODE_PAGE_SIZE;
    if (json)
        return who | where | memory | RS_FIELD_PID | RS_FIELD_PERIOD | RS_FIELD_TRACE | RS_FIELD_CGROUP;
    if (attr->type == PERF_TYPE_TRACEPOINT)
        return who | RS_FIELD_TRACE | (rs_event_has_stacks(attr) ? where : 0);
    return who | where | RS_FIELD_PERIOD | (attr->type == PERF_TYPE_RAW ? memory : 0);
}

uint32_t rs_fields_in(uint64_t sample_type)
{
    uint32_t fields = 0;
    for (size_t i = 0; i < RS_COUNT_OF(known); i++)
        if (!known[i].needs || (sample_type & known[i].needs))
            fields |= known[i].field;
    return fields;
}

static uint32_t available_fields(const struct rs_header *header, const struct perf_event_attr *attr)
{
    uint32_t fields = rs_fields_in(attr->sample_type);
    if (attr->type != PERF_TYPE_TRACEPOINT)
        fields &= ~RS_FIELD_TRACE;
    return header->clock.wall_time ? fields : fields & ~RS_FIELD_TOD;
}

int rs_fields_for_events(const struct rs_field_choice *choice, const struct rs_header *header, bool json,
                         uint32_t *fields, struct rs_error *error)
{
    uint32_t asked = 0, given = RS_FIELD_TRACE;
    for (size_t i = 0; i < header->events.count; i++) {
        const struct perf_event_attr *attr = &header->events.items[i].attr;
        size_t type = RS_MIN(attr->type, PERF_TYPE_MAX);
        uint32_t wanted = choice->by_type[type].replaced ? 0 : default_fields(attr, json);
        wanted = (wanted | choice->by_type[type].added) & ~choice->by_type[type].removed;
        fields[i] = wanted & available_fields(header, attr);
        if (fields[i] & RS_FIELD_DSOFF)
            fields[i] |= RS_FIELD_DSO;
        asked |= choice->by_type[type].added;
        given |= fields[i];
    }
    for (size_t i = 0; i < RS_COUNT_OF(known); i++)
        if (asked & ~given & known[i].field)
            return rs_fail(error, ENODATA, "cannot show the field '%s': the samples do not have it%s%s", known[i].name,
                           known[i].flag ? "; record with " : "", known[i].flag ? known[i].flag : "");
    return 0;
}
