/* SPDX-License-Identifier: MIT */
#include "machines.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define PMUS "/bus/event_source/devices/"
#define SERVER_PMU "server" PMUS
#define HYBRID_PMU "hybrid" PMUS
#define EVENTS "tracing/events/"

static const char *const files[][2] = {
    {SERVER_PMU "software/type", "1"},
    {SERVER_PMU "breakpoint/type", "5"},
    {SERVER_PMU "cpu/type", "4"},
    {SERVER_PMU "cpu/format/event", "config:0-7,32-35"},
    {SERVER_PMU "cpu/format/umask", "config:8-15"},
    {SERVER_PMU "cpu/format/inv", "config:23"},
    {SERVER_PMU "cpu/format/cmask", "config:24-31"},
    {SERVER_PMU "cpu/format/ldlat", "config1:0-15"},
    {SERVER_PMU "cpu/format/broken", "config:9-3"},
    {SERVER_PMU "cpu/events/cpu-cycles", "event=0x3c"},
    {SERVER_PMU "cpu/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3"},
    {SERVER_PMU "cpu/events/by-core", "event=0x10,umask=?"},
    {SERVER_PMU "power/type", "20"},
    {SERVER_PMU "power/cpumask", "0,28"},
    {SERVER_PMU "power/format/event", "config:0-7"},
    {SERVER_PMU "power/events/energy-pkg", "event=0x02"},
    {SERVER_PMU "power/events/energy-pkg.scale", "2.3283064365386962890625e-10"},
    {SERVER_PMU "power/events/energy-pkg.unit", "Joules"},
    {SERVER_PMU "power/events/level", "event=0x09"},
    {SERVER_PMU "power/events/level.snapshot", "1"},
    {SERVER_PMU "power/events/clockticks", "event=0x7"},
    {SERVER_PMU "uncore_imc_2/type", "12"},
    {SERVER_PMU "uncore_imc_2/cpumask", "0,28"},
    {SERVER_PMU "uncore_imc_2/format/event", "config:0-7"},
    {SERVER_PMU "uncore_imc_2/events/reads", "event=0x04"},
    {SERVER_PMU "uncore_imc_2/events/clockticks", "event=0xff"},
    {SERVER_PMU "uncore_imc_10/type", "13"},
    {SERVER_PMU "uncore_imc_10/cpumask", "0,28"},
    {SERVER_PMU "uncore_imc_10/format/event", "config:0-7"},
    {SERVER_PMU "uncore_imc_10/events/reads", "event=0x04"},
    {SERVER_PMU "uncore_imc_10/events/clockticks", "event=0xff"},
    {SERVER_PMU "uncore_imc_free_running_0/type", "14"},
    {SERVER_PMU "uncore_imc_free_running_0/cpumask", "0"},
    /* Two instances that the real kernel can open: they are its software PMU. */
    {SERVER_PMU "twin_0/type", "1"},
    {SERVER_PMU "twin_0/cpumask", "0"},
    {SERVER_PMU "twin_0/events/clock", "config=0"},
    {SERVER_PMU "twin_0/events/nothing", "config=9"},
    {SERVER_PMU "twin_1/type", "1"},
    {SERVER_PMU "twin_1/cpumask", "0"},
    {SERVER_PMU "twin_1/events/clock", "config=0"},
    {SERVER_PMU "twin_1/events/nothing", "config=9"},
    {SERVER_PMU "arm_spe_0/type", "30"},
    {SERVER_PMU "arm_spe_0/cpumask", "0-3"},
    {SERVER_PMU "arm_spe_0/nr_addr_filters", "2"},
    {SERVER_PMU "arm_spe_0/format/inv_event_filter", "config3:0-63"},
    {SERVER_PMU "kprobe/type", "6"},
    {SERVER_PMU "kprobe/format/retprobe", "config:0"},
    {SERVER_PMU "uprobe/type", "7"},
    {SERVER_PMU "uprobe/format/retprobe", "config:0"},
    {SERVER_PMU "uprobe/format/ref_ctr_offset", "config:32-63"},
    {HYBRID_PMU "cpu_core/type", "4"},
    {HYBRID_PMU "cpu_core/cpus", "0-15"},
    {HYBRID_PMU "cpu_core/format/event", "config:0-7"},
    {HYBRID_PMU "cpu_core/events/slots", "event=0x40"},
    {HYBRID_PMU "cpu_core/events/mem-stores", "event=0xcd"},
    {HYBRID_PMU "cpu_atom/type", "8"},
    {HYBRID_PMU "cpu_atom/cpus", "16-23"},
    {HYBRID_PMU "cpu_atom/format/event", "config:0-7"},
    {HYBRID_PMU "cpu_atom/events/mem-stores", "event=0xd0"},
    {EVENTS "enable", "0"},
    {EVENTS "sched/enable", "0"},
    {EVENTS "sched/sched_switch/id", "316"},
    {EVENTS "sched/sched_wakeup/id", "318"},
    {EVENTS "sched/sched_waking/id", "319"},
    {EVENTS "9p/9p_client_req/id", "900"},
    {EVENTS "probe/up/id", "2000"},
    {EVENTS "ftrace/bprint/format", "name: bprint"},
    {"program", ""},
};

static char folder[] = "/tmp/ringside-machines-XXXXXX";

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void remove_all(void)
{
    nftw(folder, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

static void write_file(const char *name, const char *contents)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "we");
    if (!file || fprintf(file, "%s\n", contents) < 0 || fclose(file) != 0)
        abort();
}

const char *machines_folder(void)
{
    static bool written;
    if (!written) {
        written = true;
        if (!mkdtemp(folder) || atexit(remove_all) != 0)
            abort();
        for (size_t i = 0; i < sizeof files / sizeof *files; i++)
            write_file(files[i][0], files[i][1]);
    }
    return folder;
}

static int find_symbol(void *context, const char *path, const char *symbol, uint64_t *offset, struct rs_error *error)
{
    (void)context, (void)path;
    *offset = FAKE_SYMBOL_OFFSET;
    if (strcmp(symbol, "main") == 0 || strcmp(symbol, "ns::up") == 0 || strcmp(symbol, "up") == 0)
        return 0;
    snprintf(error->message, sizeof error->message, "no function %.100s", symbol);
    return -ENOENT;
}

static int find_vendor(void *context, const char *pmu, const char *name, struct perf_event_attr *attr)
{
    (void)context;
    bool on_atom = pmu && strcmp(pmu, "cpu_atom") == 0;
    attr->type = on_atom ? 8 : PERF_TYPE_RAW;
    if (strcmp(name, "inst_retired.any") == 0 || strcmp(name, "INST_RETIRED:ANY") == 0)
        attr->config = on_atom ? 0xc1 : 0xc0;
    else if (strcmp(name, "lsd.uops") == 0 && !on_atom)
        attr->config = 0x1a8;
    else
        return -ENOENT;
    return 0;
}

static int list_vendor(void *context, rs_event_visit_fn *visit, void *visit_context)
{
    (void)context;
    return visit(visit_context, &(struct rs_event_entry){RS_EVENT_VENDOR, "inst_retired.any"});
}

struct rs_event_parser *machine_parser(enum machine machine)
{
    static const char *const names[] = {[SERVER] = "server", [HYBRID] = "hybrid", [BARE] = "bare"};
    char sysfs[PATH_MAX], tracefs[PATH_MAX];
    snprintf(sysfs, sizeof sysfs, "%s/%s", machines_folder(), names[machine]);
    snprintf(tracefs, sizeof tracefs, "%s/tracing", machines_folder());
    struct rs_event_parser_options options = {sizeof options, sysfs,       tracefs,    NULL,
                                              find_symbol,    find_vendor, list_vendor};
    return rs_event_parser_new(&options, NULL);
}
