/* SPDX-License-Identifier: MIT */
#include "flight/trigger.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/parse.h"
#include "eventname/marker.h"
#include "profile/roles.h"

#define SHORTEST_INTERVAL (10 * RS_MILLISECOND)
#define LONGEST_DURATION (365 * 86400 * RS_SECOND)

static const struct {
    const char *name, *form;
} kinds[] = {
    [RS_TRIGGER_CRASH] = {"crash", "crash"},
    [RS_TRIGGER_EXIT] = {"exit", "exit"},
    [RS_TRIGGER_CALL] = {"call", "call:FUNCTION"},
    [RS_TRIGGER_SLOW] = {"slow", "slow:FUNCTION:20ms"},
    [RS_TRIGGER_CPU] = {"cpu", "cpu:90%:5s"},
    [RS_TRIGGER_RSS] = {"rss", "rss:2G"},
    [RS_TRIGGER_EVERY] = {"every", "every:60s"},
    [RS_TRIGGER_EVENT] = {"event", "event:EVENT"},
    [RS_TRIGGER_REQUEST] = {"request"},
    [RS_TRIGGER_SIGNAL] = {"signal"},
    [RS_TRIGGER_CALLS] = {"calls", "FUNCTION or FUNCTION@FILE"},
};

const char *rs_trigger_kind_name(enum rs_trigger_kind kind)
{
    return kinds[kind].name;
}

struct rs_firing rs_firing_of(enum rs_trigger_kind kind, const char *text, uint64_t time)
{
    struct rs_firing firing = {.kind = kind, .time = time};
    snprintf(firing.text, sizeof firing.text, "%s", text && *text ? text : kinds[kind].name);
    return firing;
}

/* Cuts white space off both ends, in place. */
static void trim(char *text)
{
    size_t start = strspn(text, " \t\r\n"), length = strlen(text + start);
    while (length && isspace((unsigned char)text[start + length - 1]))
        length--;
    memmove(text, text + start, length);
    text[length] = 0;
}

static int wrong_form(const struct rs_trigger *trigger, struct rs_error *error)
{
    return rs_fail(error, EINVAL, "write it as %s", kinds[trigger->kind].form);
}

static int parse_duration(struct rs_trigger *trigger, const char *text, uint64_t shortest, struct rs_error *error)
{
    int result = rs_parse_duration(text, &trigger->duration, error);
    if (result == 0 && trigger->duration < shortest)
        return rs_fail(error, EINVAL, "the time must be %s", shortest > 1 ? "at least 10ms" : "more than 0");
    if (result == 0 && trigger->duration > LONGEST_DURATION)
        return rs_fail(error, EINVAL, "the time must be at most a year");
    return result;
}

/* Takes ":DURATION" off the subject's end. The "::" of a C++ name is no such separator. */
static int take_duration(struct rs_trigger *trigger, uint64_t shortest, struct rs_error *error)
{
    char *colon = strrchr(trigger->subject, ':');
    if (!colon || colon == trigger->subject || colon[-1] == ':')
        return wrong_form(trigger, error);
    *colon = 0;
    char *time = colon + 1;
    trim(time);
    int result = parse_duration(trigger, time, shortest, error);
    /* Elsewhere a bare number is seconds, which is seldom meant of a call, and the trigger would never fire. */
    if (trigger->kind == RS_TRIGGER_SLOW && trigger->duration && !time[strspn(time, "0123456789.")])
        return rs_fail(error, EINVAL, "the time needs a unit; write slow:%s:%sms, or slow:%s:%ss", trigger->subject,
                       time, trigger->subject, time);
    return result;
}

static int parse_function(struct rs_trigger *trigger, struct rs_error *error)
{
    char *at = strchr(trigger->subject, '@');
    if (at) {
        snprintf(trigger->file, sizeof trigger->file, "%s", at + 1);
        *at = 0;
    }
    trim(trigger->subject);
    trim(trigger->file);
    trigger->is_marker = rs_names_marker(trigger->subject);
    return *trigger->subject && (!at || *trigger->file) ? 0 : wrong_form(trigger, error);
}

/* FIRST..LAST, where the last may leave its provider out. */
static int parse_pair(struct rs_trigger *trigger, struct rs_error *error)
{
    char *dots = strstr(trigger->subject, "..");
    if (!dots || !dots[2])
        return rs_fail(error, EINVAL, "a pair of markers is written slow:sdt_PROVIDER:FIRST..LAST:20ms");
    char *last = dots + 2;
    *dots = 0;
    trim(last);
    trim(trigger->subject);
    int provider = rs_names_marker(last) ? 0 : (int)strcspn(trigger->subject, ":") + 1;
    char whole[2 * RS_TRIGGER_TEXT_SIZE];
    snprintf(whole, sizeof whole, "%.*s%s", provider, trigger->subject, last);
    memcpy(trigger->last_marker, whole, RS_MIN(strlen(whole), sizeof trigger->last_marker - 1));
    return strcmp(trigger->subject, trigger->last_marker) ? 0 : rs_fail(error, EINVAL, "the two markers must differ");
}

static int parse_slow(struct rs_trigger *trigger, struct rs_error *error)
{
    int result = take_duration(trigger, 1, error);
    if (result == 0)
        result = parse_function(trigger, error);
    return result == 0 && trigger->is_marker ? parse_pair(trigger, error) : result;
}

static int parse_cpu(struct rs_trigger *trigger, struct rs_error *error)
{
    int result = take_duration(trigger, SHORTEST_INTERVAL, error);
    if (result == 0)
        result = rs_parse_percent(trigger->subject, &trigger->percent, error);
    return result == 0 && trigger->percent <= 0 ? rs_fail(error, EINVAL, "the share must be more than 0%%") : result;
}

static int parse_rss(struct rs_trigger *trigger, struct rs_error *error)
{
    int result = rs_parse_size(trigger->subject, &trigger->size, error);
    if (result == 0 && trigger->size < 64 * RS_KIB)
        return rs_fail(error, EINVAL, "every process is larger than that; give a unit, as in rss:500M or rss:2G");
    return result;
}

static int parse_arguments(struct rs_trigger *trigger, struct rs_error *error)
{
    bool takes_none = trigger->kind == RS_TRIGGER_CRASH || trigger->kind == RS_TRIGGER_EXIT;
    if (takes_none != !*trigger->subject)
        return wrong_form(trigger, error);
    switch (trigger->kind) {
    case RS_TRIGGER_EVENT:
        return rs_names_marker(trigger->subject) ? parse_function(trigger, error) : 0;
    case RS_TRIGGER_CALL:
        return parse_function(trigger, error);
    case RS_TRIGGER_SLOW:
        return parse_slow(trigger, error);
    case RS_TRIGGER_CPU:
        return parse_cpu(trigger, error);
    case RS_TRIGGER_RSS:
        return parse_rss(trigger, error);
    case RS_TRIGGER_EVERY:
        return parse_duration(trigger, trigger->subject, SHORTEST_INTERVAL, error);
    default:
        return 0;
    }
}

static int parse_kind(struct rs_trigger *trigger, struct rs_error *error)
{
    char word[RS_TRIGGER_TEXT_SIZE];
    size_t length = strcspn(trigger->text, ":");
    snprintf(word, sizeof word, "%.*s", (int)length, trigger->text);
    trim(word);
    struct rs_suggestion suggestion = {word};
    for (trigger->kind = 0; trigger->kind <= RS_TRIGGER_EVENT; trigger->kind++) {
        if (!strcasecmp(word, kinds[trigger->kind].name)) {
            strncat(trigger->subject, trigger->text + length + !!trigger->text[length], sizeof trigger->subject - 1);
            trim(trigger->subject);
            return 0;
        }
        rs_suggestion_offer(&suggestion, kinds[trigger->kind].name);
    }
    if (suggestion.nearest)
        return rs_fail(error, EINVAL, "no such trigger; did you mean '%s'?", suggestion.nearest);
    /* A tracepoint, a probe or a PMU's event cannot be mistaken for anything else, and needs no "event:". */
    if (!strpbrk(trigger->text, ":/"))
        return rs_fail(error, EINVAL,
                       "no such trigger; there are crash, exit, call:, slow:, cpu:, rss:, every: and event:");
    trigger->kind = RS_TRIGGER_EVENT;
    memcpy(trigger->subject, trigger->text, sizeof trigger->subject);
    return 0;
}

int rs_trigger_parse(const char *text, struct rs_trigger *trigger, struct rs_error *error)
{
    *trigger = (struct rs_trigger){0};
    if (snprintf(trigger->text, sizeof trigger->text, "%s", text) >= (int)sizeof trigger->text)
        return rs_fail(error, ENAMETOOLONG, "a trigger may have at most %d characters", RS_TRIGGER_TEXT_SIZE - 1);
    trim(trigger->text);
    int result = parse_kind(trigger, error);
    if (result == 0)
        result = parse_arguments(trigger, error);
    if (result < 0)
        rs_error_prefix(error, "trigger '%s'", trigger->text);
    return result;
}

int rs_trigger_parse_calls(const char *function, struct rs_trigger *trigger, struct rs_error *error)
{
    *trigger = (struct rs_trigger){RS_TRIGGER_CALLS, RS_CALLS_PREFIX, .duration = RS_NEVER};
    if (strlen(RS_CALLS_PREFIX) + strlen(function) >= sizeof trigger->text)
        return rs_fail(error, ENAMETOOLONG, "the name is too long");
    snprintf(trigger->subject, sizeof trigger->subject, "%s", function);
    trim(trigger->subject);
    memcpy(trigger->text + strlen(RS_CALLS_PREFIX), trigger->subject, strlen(trigger->subject));
    return parse_function(trigger, error);
}
