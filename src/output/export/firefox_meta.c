/* SPDX-License-Identifier: MIT */
#include "output/export/firefox_meta.h"

#include "base/clock.h"
#include "object/object.h"
#include "perfdata/header.h"

/* The viewer upgrades a profile from any earlier version as it loads it. */
enum {
    PROCESSED_VERSION = 56,
    GECKO_VERSION = 31
};

static const char *const categories[][2] = {
    [RS_FIREFOX_OTHER] = {"Other", "grey"},
    [RS_FIREFOX_PROGRAM] = {"Program", "orange"},
    [RS_FIREFOX_LIBRARY] = {"Library", "blue"},
    [RS_FIREFOX_KERNEL] = {"Kernel", "purple"},
    [RS_FIREFOX_JIT] = {"JIT", "green"},
    [RS_FIREFOX_BLOCKED] = {"Blocked", "transparent"},
    [RS_FIREFOX_RUNNABLE] = {"Runnable", "yellow"},
};

static void put_raw(struct rs_json *json, const char *key, const char *text)
{
    rs_json_raw(json, key, text, strlen(text));
}

/* Breakpad's id is the build id's first 16 bytes read as a little-endian GUID, and an age of 0. */
static void put_library(const struct rs_export *job, struct rs_json *json, const struct rs_profile_module *module)
{
    static const uint8_t guid_order[16] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    struct rs_binary_id id = module->object ? rs_object_build_id(module->object) : (struct rs_binary_id){0};
    char code_id[RS_BINARY_ID_TEXT_SIZE], breakpad_id[34] = {[32] = '0'};
    for (size_t i = 0; i < 32; i++) {
        uint8_t byte = guid_order[i / 2] < id.size ? id.bytes[guid_order[i / 2]] : 0;
        breakpad_id[i] = "0123456789ABCDEF"[i % 2 ? byte & 15 : byte >> 4];
    }
    rs_json_object(json, NULL);
    rs_json_string(json, "name", module->name);
    rs_json_string(json, "path", module->path);
    rs_json_string(json, "debugName", module->name);
    rs_json_string(json, "debugPath", module->path);
    rs_json_string(json, "arch", job->profile->header->arch);
    rs_json_string(json, "breakpadId", breakpad_id);
    rs_json_string(json, "codeId", id.size ? rs_binary_id_format(&id, code_id) : NULL);
    rs_json_close(json);
}

static void put_category(struct rs_json *json, size_t category)
{
    rs_json_object(json, NULL);
    rs_json_string(json, "name", categories[category][0]);
    rs_json_string(json, "color", categories[category][1]);
    put_raw(json, "subcategories", "[\"Other\",\"Inlined\"]");
    rs_json_close(json);
}

static void put_entry(struct rs_json *json, const char *label, const char *value)
{
    rs_json_object(json, NULL);
    rs_json_string(json, "label", label);
    rs_json_string(json, "format", "string");
    rs_json_string(json, "value", value);
    rs_json_close(json);
}

/* For the "Profile Info" panel. */
static void put_extra(const struct rs_export *job, struct rs_json *json)
{
    const struct rs_summary *summary = &job->summary;
    rs_json_array(json, "extra");
    rs_json_object(json, NULL);
    rs_json_string(json, "label", "Recording");
    rs_json_array(json, "entries");
    put_entry(json, "Event", job->profile->events.items[job->options->event].name);
    for (size_t i = 0; i < summary->facts.count; i++)
        put_entry(json, summary->facts.items[i].key, summary->facts.items[i].value);
    for (size_t i = 0; i < summary->labels.count; i++)
        put_entry(json, summary->labels.items[i].key, summary->labels.items[i].value);
    for (size_t i = 0; i < summary->findings.list.count; i++)
        put_entry(json, "Missing", summary->findings.list.items[i].text);
    rs_json_close(json);
    rs_json_close(json);
    rs_json_close(json);
}

static void put_meta(const struct rs_export *job, struct rs_json *json)
{
    uint64_t interval = rs_export_interval(job->profile, job->options->event);
    rs_json_object(json, "meta");
    rs_json_unsigned(json, "version", GECKO_VERSION);
    rs_json_unsigned(json, "preprocessedProfileVersion", PROCESSED_VERSION);
    rs_json_string(json, "product", job->summary.title);
    rs_json_string(json, "importedFrom", "ringside " RS_VERSION);
    rs_json_fixed(json, "interval", interval ? interval : RS_MILLISECOND, RS_FIREFOX_TIME_DECIMALS);
    rs_json_fixed(json, "startTime", job->summary.date / RS_MICROSECOND, 3);
    put_raw(json, "processType", "0");
    put_raw(json, "stackwalk", "1");
    rs_json_bool(json, "symbolicated", true);
    rs_json_bool(json, "symbolicationNotSupported", true);
    rs_json_bool(json, "usesOnlyOneStackType", true);
    rs_json_bool(json, "sourceCodeIsNotOnSearchfox", true);
    put_raw(json, "sampleUnits", "{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"ns\"}");
    put_raw(json, "markerSchema",
            "[{\"name\":\"Wait\",\"display\":[\"marker-chart\",\"marker-table\"],\"fields\":["
            "{\"key\":\"waker\",\"label\":\"Woken by\",\"format\":\"string\"}]},"
            "{\"name\":\"Recording\",\"display\":[\"marker-chart\",\"marker-table\",\"timeline-overview\"],\"fields\":["
            "{\"key\":\"trigger\",\"label\":\"Trigger\",\"format\":\"string\"},"
            "{\"key\":\"count\",\"label\":\"Samples\",\"format\":\"integer\"}]}]");
    rs_json_array(json, "categories");
    for (size_t i = 0; i < RS_COUNT_OF(categories); i++)
        put_category(json, i);
    rs_json_close(json);
    put_extra(job, json);
    rs_json_close(json);
}

void rs_firefox_describe(const struct rs_export *job, struct rs_json *json)
{
    put_meta(job, json);
    rs_json_array(json, "libs");
    for (size_t i = 0; i < job->profile->modules.count; i++)
        put_library(job, json, &job->profile->modules.items[i]);
    rs_json_close(json);
}
