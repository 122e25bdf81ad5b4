/* SPDX-License-Identifier: MIT */
#include "output/counts/doctor.h"

#include <inttypes.h>

#include "output/common/escape.h"
#include "output/common/json.h"

static const char *const verdicts[] = {
    [RS_VERDICT_YES] = "yes", [RS_VERDICT_PARTLY] = "partly", [RS_VERDICT_NO] = "no"};

/* Those that bear on profiling, ending with NULL. */
static void name_capabilities(const struct rs_access *access, const char *names[6])
{
    const struct {
        bool held;
        const char *name;
    } all[] = {{access->has_perfmon, "perfmon"},
               {access->has_sys_admin, "sys_admin"},
               {access->has_sys_ptrace, "sys_ptrace"},
               {access->has_syslog, "syslog"},
               {access->has_ipc_lock, "ipc_lock"}};
    for (size_t i = 0; i < RS_COUNT_OF(all); i++) {
        if (all[i].held)
            *names++ = all[i].name;
    }
    *names = NULL;
}

static void write_limit(struct rs_buffer *out, const char *name, uint64_t limit, uint64_t unit, const char *unit_name)
{
    if (limit == UINT64_MAX)
        rs_buffer_printf(out, "%s unlimited", name);
    else
        rs_buffer_printf(out, "%s %" PRIu64 "%s", name, limit / unit, unit_name);
}

static void write_facts(struct rs_buffer *out, const struct rs_access *access)
{
    const char *capabilities[6];
    name_capabilities(access, capabilities);
    rs_buffer_printf(out, "Machine   Linux %s on %s, %u CPU%s%s\n", access->release, access->machine, access->cpu_count,
                     access->cpu_count == 1 ? "" : "s", access->is_virtual ? ", virtual" : "");
    rs_buffer_printf(out, "PMUs      %s%s\n", *access->pmus ? access->pmus : "none",
                     access->has_vendor_names ? "" : " (no vendor names: libpfm4 is not installed)");
    rs_buffer_printf(out, "User      uid %u%s%s; capabilities:%s", (unsigned)access->uid,
                     access->in_user_namespace ? " in a user namespace" : "",
                     access->has_seccomp_filter ? " under seccomp" : "", capabilities[0] ? "" : " none");
    for (const char **name = capabilities; *name; name++)
        rs_buffer_printf(out, " %s", *name);
    rs_buffer_text(out, "\nSettings  ");
    if (access->paranoid != RS_SETTING_UNKNOWN)
        rs_buffer_printf(out, "perf_event_paranoid %" PRId64 ", ", access->paranoid);
    write_limit(out, "memlock", access->memlock, RS_KIB, " KiB");
    write_limit(out, ", open files", access->descriptors, 1, "");
}

void rs_doctor_write_text(struct rs_buffer *out, const struct rs_access *access, const struct rs_diagnosis *findings)
{
    write_facts(out, access);
    rs_buffer_text(out, "\n\nCan this user measure\n");
    for (const struct rs_diagnosis *finding = findings; finding < findings + RS_ABILITY_COUNT; finding++) {
        rs_buffer_printf(out, "  %-7s %s\n", verdicts[finding->verdict], finding->title);
        if (*finding->cause)
            rs_buffer_printf(out, "%12s%s\n", "", finding->cause);
        if (*finding->fix) {
            rs_buffer_printf(out, "%12sfix: ", "");
            rs_escape(out, RS_ESCAPE_TERMINAL, finding->fix);
            rs_buffer_char(out, '\n');
        }
    }
}

static void write_number(struct rs_json *json, const char *key, int64_t value, bool known)
{
    if (known)
        rs_json_signed(json, key, value);
    else
        rs_json_string(json, key, NULL);
}

void rs_doctor_write_json(struct rs_buffer *out, const struct rs_access *access, const struct rs_diagnosis *findings)
{
    struct rs_json json = {.out = out, .line_depth = 2};
    const char *capabilities[6];
    name_capabilities(access, capabilities);
    rs_json_object(&json, NULL);
    rs_json_string(&json, "release", access->release);
    rs_json_string(&json, "machine", access->machine);
    rs_json_unsigned(&json, "cpus", access->cpu_count);
    rs_json_string(&json, "pmus", access->pmus);
    rs_json_unsigned(&json, "uid", access->uid);
    rs_json_bool(&json, "user_namespace", access->in_user_namespace);
    rs_json_bool(&json, "seccomp", access->has_seccomp_filter);
    rs_json_array(&json, "capabilities");
    for (const char **name = capabilities; *name; name++)
        rs_json_string(&json, NULL, *name);
    rs_json_close(&json);
    write_number(&json, "paranoid", access->paranoid, access->paranoid != RS_SETTING_UNKNOWN);
    write_number(&json, "memlock", (int64_t)access->memlock, access->memlock != UINT64_MAX);
    write_number(&json, "ring_size", (int64_t)access->ring_size, access->ring_size != UINT64_MAX);
    rs_json_object(&json, "can");
    for (const struct rs_diagnosis *finding = findings; finding < findings + RS_ABILITY_COUNT; finding++) {
        rs_json_object(&json, finding->key);
        rs_json_string(&json, "verdict", verdicts[finding->verdict]);
        rs_json_string(&json, "cause", *finding->cause ? finding->cause : NULL);
        rs_json_string(&json, "fix", *finding->fix ? finding->fix : NULL);
        rs_json_close(&json);
    }
    rs_json_close(&json);
    rs_json_close(&json);
}
