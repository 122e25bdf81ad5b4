/* SPDX-License-Identifier: MIT */
/* The "# key : value" lines of perf's --header, which importers of `perf script` output look for. */
#include <inttypes.h>
#include <time.h>

#include "base/clock.h"
#include "output/common/escape.h"
#include "output/common/labels.h"
#include "output/common/number.h"
#include "output/text/report.h"
#include "perfdata/header.h"

static void put_pair(struct rs_buffer *out, const char *key, const char *value)
{
    if (!value)
        return;
    rs_buffer_text(out, "# ");
    rs_escape(out, RS_ESCAPE_TERMINAL, key);
    rs_buffer_text(out, " : ");
    rs_escape(out, RS_ESCAPE_TERMINAL, value);
    rs_buffer_char(out, '\n');
}

static void put_sample_type(struct rs_buffer *out, uint64_t sample_type)
{
    static const char *const bits[] = {
        "IP",
        "TID",
        "TIME",
        "ADDR",
        "READ",
        "CALLCHAIN",
        "ID",
        "CPU",
        "PERIOD",
        "STREAM_ID",
        "RAW",
        "BRANCH_STACK",
        "REGS_USER",
        "STACK_USER",
        "WEIGHT",
        "DATA_SRC",
        "IDENTIFIER",
        "TRANSACTION",
        "REGS_INTR",
        "PHYS_ADDR",
        "AUX",
        "CGROUP",
        "DATA_PAGE_SIZE",
        "CODE_PAGE_SIZE",
        "WEIGHT_STRUCT",
    };
    const char *before = ", sample_type = ";
    for (size_t bit = 0; bit < RS_COUNT_OF(bits); bit++) {
        if (sample_type >> bit & 1) {
            rs_buffer_printf(out, "%s%s", before, bits[bit]);
            before = "|";
        }
    }
}

static void put_event(struct rs_buffer *out, const struct rs_header_event *event)
{
    const struct perf_event_attr *attr = &event->attr;
    rs_buffer_text(out, "# event : name = ");
    rs_escape(out, RS_ESCAPE_TERMINAL, event->name);
    rs_buffer_text(out, ", ");
    for (size_t i = 0; i < event->ids.count; i++)
        rs_buffer_printf(out, "%s %" PRIu64, i ? "," : ", id = {", event->ids.items[i]);
    rs_buffer_printf(out, "%s, type = %u, size = %u, config = %#llx, { sample_period, sample_freq } = %llu",
                     event->ids.count ? " }" : "", attr->type, attr->size, (unsigned long long)attr->config,
                     (unsigned long long)attr->sample_period);
    put_sample_type(out, attr->sample_type);
#define MEMBER(name)                                                                                                   \
    {                                                                                                                  \
#name, attr->name                                                                                              \
    }
    const struct {
        const char *name;
        uint64_t value;
    } members[] = {
        MEMBER(inherit),        MEMBER(exclude_user),       MEMBER(exclude_kernel),    MEMBER(exclude_hv),
        MEMBER(freq),           MEMBER(precise_ip),         MEMBER(use_clockid),       MEMBER(context_switch),
        MEMBER(write_backward), MEMBER(branch_sample_type), MEMBER(sample_stack_user),
    };
#undef MEMBER
    for (size_t i = 0; i < RS_COUNT_OF(members); i++)
        if (members[i].value)
            rs_buffer_printf(out, ", %s = %" PRIu64, members[i].name, members[i].value);
    rs_buffer_char(out, '\n');
}

static void put_machine(struct rs_buffer *out, const struct rs_header *header)
{
    put_pair(out, "hostname", header->hostname);
    put_pair(out, "os release", header->os_release);
    put_pair(out, "perf version", header->version);
    put_pair(out, "arch", header->arch);
    if (header->cpus_available)
        rs_buffer_printf(out, "# nrcpus online : %u\n# nrcpus avail : %u\n", header->cpus_online,
                         header->cpus_available);
    put_pair(out, "cpudesc", header->cpu_description);
    put_pair(out, "cpuid", header->cpuid);
    if (header->total_memory_kib)
        rs_buffer_printf(out, "# total memory : %" PRIu64 " kB\n", header->total_memory_kib);
}

static void put_lists(struct rs_buffer *out, const struct rs_header *header)
{
    for (size_t i = 0; i < header->command_line.count; i++) {
        rs_buffer_text(out, i ? "" : "# cmdline : ");
        rs_escape(out, RS_ESCAPE_TERMINAL, header->command_line.items[i]);
        rs_buffer_text(out, i + 1 < header->command_line.count ? " " : " \n");
    }
    for (size_t i = 0; i < header->events.count; i++)
        put_event(out, &header->events.items[i]);
    for (size_t i = 0; i < header->events.count; i++) {
        size_t members = RS_MIN(header->events.items[i].members, header->events.count - i);
        for (size_t member = 0; member < members; member++) {
            rs_buffer_text(out, member ? "," : "# group: {");
            rs_escape(out, RS_ESCAPE_TERMINAL, header->events.items[i + member].name);
            rs_buffer_text(out, member + 1 < members ? "" : "}\n");
        }
    }
    for (size_t i = 0; i < header->pmus.count; i++) {
        rs_buffer_text(out, i ? ", " : "# pmu mappings: ");
        rs_escape(out, RS_ESCAPE_TERMINAL, header->pmus.items[i].name);
        rs_buffer_printf(out, " = %u%s", header->pmus.items[i].type, i + 1 < header->pmus.count ? "" : "\n");
    }
}

static void put_times(struct rs_buffer *out, const struct rs_header *header)
{
    if (!header->last_sample_time || header->last_sample_time < header->first_sample_time)
        return;
    rs_buffer_text(out, "# time of first sample : ");
    rs_put_timestamp(out, header->first_sample_time, false, 0);
    rs_buffer_text(out, "\n# time of last sample : ");
    rs_put_timestamp(out, header->last_sample_time, false, 0);
    rs_buffer_text(out, "\n# sample duration : ");
    rs_put_fixed(out, (header->last_sample_time - header->first_sample_time + 500) / RS_MICROSECOND, 3, 10);
    rs_buffer_text(out, " ms\n");
}

static bool is_lengthy(enum rs_feature feature)
{
    return feature == RS_FEATURE_CPU_TOPOLOGY || feature == RS_FEATURE_NUMA_TOPOLOGY || feature == RS_FEATURE_CACHE ||
           feature == RS_FEATURE_MEMORY_TOPOLOGY || feature == RS_FEATURE_HYBRID_TOPOLOGY ||
           feature == RS_FEATURE_CPU_DOMAINS || feature == RS_FEATURE_BPF_PROGRAMS || feature == RS_FEATURE_BPF_BTF;
}

void rs_put_header(struct rs_buffer *out, const struct rs_header *header, bool extended)
{
    struct tm date;
    char text[64];
    time_t modified = (time_t)header->modified;
    rs_buffer_text(out, "# ========\n");
    if (modified && localtime_r(&modified, &date) && strftime(text, sizeof text, "%a %b %e %T %Y", &date))
        put_pair(out, "captured on   ", text);
    if (!header->is_pipe)
        rs_buffer_printf(out, "# data offset    : %" PRIu64 "\n# data size      : %" PRIu64 "\n", header->data_offset,
                         header->data_size);
    put_machine(out, header);
    put_lists(out, header);
    put_times(out, header);
    for (size_t i = 0; i < header->details.count; i++) {
        const struct rs_header_detail *detail = &header->details.items[i];
        if (extended || !is_lengthy(detail->feature))
            put_pair(out, detail->key, detail->value);
        else if (i == 0 || detail[-1].feature != detail->feature)
            rs_buffer_printf(out, "# %s info available, use -I to display\n", rs_feature_name(detail->feature));
    }
    for (size_t i = 0; i < header->notes.count; i++)
        put_pair(out, header->notes.items[i].key, header->notes.items[i].value);
    rs_buffer_text(out, "# ========\n#\n");
}
