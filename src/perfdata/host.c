/* SPDX-License-Identifier: MIT */
/* What a header says of the machine that records. */
#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "perfdata/header.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"

/* The value in cpuinfo's first "KEY : value" line, or "". */
static const char *cpuinfo_value(const char *cpuinfo, const char *key, char *value, size_t size)
{
    value[0] = '\0';
    for (const char *line = cpuinfo; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        const char *rest = line + strlen(key);
        rest += strspn(rest, " \t");
        if (*rest++ != ':')
            continue;
        rest += strspn(rest, " \t");
        snprintf(value, size, "%.*s", (int)strcspn(rest, "\n"), rest);
        break;
    }
    return value;
}

static bool describe_cpu(struct rs_header *header)
{
    char cpuinfo[1024], name[128], vendor[32], family[16], model[16], stepping[16], cpuid[96];
    rs_file_read_text(cpuinfo, sizeof cpuinfo, "/proc/cpuinfo");
    if (*cpuinfo_value(cpuinfo, "model name", name, sizeof name) &&
        !(header->cpu_description = rs_header_text(header, name)))
        return false;
    if (*cpuinfo_value(cpuinfo, "vendor_id", vendor, sizeof vendor))
        snprintf(cpuid, sizeof cpuid, "%s,%s,%s,%s", vendor,
                 cpuinfo_value(cpuinfo, "cpu family", family, sizeof family),
                 cpuinfo_value(cpuinfo, "model", model, sizeof model),
                 cpuinfo_value(cpuinfo, "stepping", stepping, sizeof stepping));
    else
        rs_file_read_text(cpuid, sizeof cpuid, "/sys/devices/system/cpu/cpu0/regs/identification/midr_el1");
    return !*cpuid || (header->cpuid = rs_header_text(header, cpuid));
}

static bool describe_pmus(struct rs_header *header)
{
    DIR *folder = opendir(PMU_FOLDER);
    if (!folder)
        return true;
    bool good = true;
    for (const struct dirent *entry; good && (entry = readdir(folder));) {
        int64_t type;
        if (entry->d_name[0] == '.' || rs_file_read_number(&type, PMU_FOLDER "/%s/type", entry->d_name) < 0)
            continue;
        struct rs_header_pmu pmu = {rs_header_text(header, entry->d_name), (uint32_t)type};
        good = pmu.name && rs_vector_push(&header->pmus, pmu);
    }
    closedir(folder);
    return good;
}

int rs_header_describe_host(struct rs_header *header, const char *const *argv, struct rs_error *error)
{
    struct utsname system;
    struct sysinfo memory;
    if (uname(&system) < 0 || sysinfo(&memory) < 0)
        return rs_fail_errno(error, "cannot describe this machine");
    header->hostname = rs_header_text(header, system.nodename);
    header->os_release = rs_header_text(header, system.release);
    header->arch = rs_header_text(header, system.machine);
    header->version = "ringside " RS_VERSION;
    header->cpus_available = (uint32_t)get_nprocs_conf();
    header->cpus_online = (uint32_t)get_nprocs();
    header->total_memory_kib = (uint64_t)memory.totalram * memory.mem_unit / RS_KIB;

    bool good = header->hostname && header->os_release && header->arch && describe_cpu(header) && describe_pmus(header);
    for (; good && argv && *argv; argv++) {
        const char *word = rs_header_text(header, *argv);
        good = word && rs_vector_push(&header->command_line, word);
    }
    return good ? 0 : rs_fail_memory(error);
}

void rs_header_set_clock(struct rs_header *header, int clock_id)
{
    struct timespec resolution = {0};
    clock_getres(clock_id, &resolution);
    header->clock.id = (uint32_t)clock_id;
    header->clock.resolution = (uint64_t)resolution.tv_sec * RS_SECOND + (uint64_t)resolution.tv_nsec;
    /* In this order a delay makes no file seem to have been written after it was mapped. */
    header->clock.time = rs_clock_read(clock_id);
    header->clock.wall_time = rs_clock_read(CLOCK_REALTIME);
}
