/* SPDX-License-Identifier: MIT */
#include "capture/steal.h"

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/proc.h"

/* /proc counts in hundredths of a second, and rounds each figure down. */
#define TICK (10 * RS_MILLISECOND)
/* How far chance may take one task's steal from its share of a CPU's. */
#define SPREAD 3

static struct rs_cpu_reading *reading_of(struct rs_steal_meter *meter, int cpu)
{
    while (cpu >= 0 && meter->cpus.count <= (size_t)cpu)
        if (!rs_vector_push(&meter->cpus, (struct rs_cpu_reading){0}))
            return NULL;
    return cpu < 0 ? NULL : &meter->cpus.items[cpu];
}

void rs_steal_meter_add_running(struct rs_steal_meter *meter, int cpu, uint64_t running)
{
    struct rs_cpu_reading *reading = reading_of(meter, cpu);
    if (reading)
        reading->running += running;
}

static uint64_t share(uint64_t stolen, uint64_t part, uint64_t whole)
{
    return whole ? (uint64_t)((double)stolen * (double)RS_MIN(part, whole) / (double)whole) : 0;
}

static void add_evidence(struct rs_steal_evidence *evidence, const struct rs_cpu_reading *before,
                         const struct rs_cpu_reading *now)
{
    uint64_t busy = rs_time_before(now->busy, before->busy), stolen = rs_time_before(now->stolen, before->stolen);
    uint64_t running = rs_time_before(before->running, before->last_running);
    evidence->busy += busy;
    evidence->stolen += stolen;
    evidence->most += RS_MIN(stolen, running);
    evidence->share_of_busy += share(stolen, running, busy + stolen);
    evidence->share_of_all += share(stolen, running, rs_time_before(now->all, before->all));
}

void rs_steal_meter_read(struct rs_steal_meter *meter, const char *text, const struct rs_cpus *cpus, bool counts)
{
    /* The first line is the sum. */
    for (const char *line = text; (line = strstr(line, "\ncpu"));) {
        char *figures;
        int cpu = (int)strtol(line + strlen("\ncpu"), &figures, 10);
        line = figures;
        struct rs_cpu_reading *before = rs_cpus_index(cpus, cpu) < 0 ? NULL : reading_of(meter, cpu);
        if (!before)
            continue;
        struct rs_cpu_use use = rs_cpu_use_parse(figures);
        struct rs_cpu_reading now = {use.busy, use.stolen, use.all};
        if (counts && before->all)
            add_evidence(&meter->evidence, before, &now);
        meter->has_hypervisor |= now.stolen != 0;
        now.running = before->running;
        *before = now;
    }
    for (size_t i = 0; i < meter->cpus.count; i++) {
        meter->cpus.items[i].last_running = meter->cpus.items[i].running;
        meter->cpus.items[i].running = 0;
    }
}

void rs_steal_meter_free(struct rs_steal_meter *meter)
{
    rs_vector_free(&meter->cpus);
}

/*
 * What the scheduler did not charge is the exact answer, unless some of the target's processes could not be read, or
 * the kernel charges steal too (without CONFIG_PARAVIRT_TIME_ACCOUNTING). Then it is far from the target's share.
 */
uint64_t rs_steal_of_target(struct rs_steal_evidence evidence, uint64_t running, uint64_t charged)
{
    if (!evidence.most)
        return 0;
    uint64_t uncharged = rs_time_before(running, charged);
    bool is_plausible = charged && uncharged + 2 * TICK >= evidence.share_of_all / SPREAD &&
                        uncharged <= SPREAD * evidence.share_of_busy + 2 * TICK;
    return RS_MIN(is_plausible ? uncharged : evidence.share_of_busy, RS_MIN(running, evidence.most + TICK));
}
