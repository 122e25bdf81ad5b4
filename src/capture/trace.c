/* SPDX-License-Identifier: MIT */
#include "capture/trace.h"

#include <ringside/event.h>
#include <ringside/ring.h>

#include "base/file.h"
#include "capture/drain.h"
#include "capture/session.h"
#include "event/event.h"
#include "eventname/pmu.h"
#include "eventname/tracer.h"

enum {
    DECODER_INTEL_PT = 1,
    DECODER_ARM_SPE = 4,
    /* Where the decoder learns which thread a CPU runs. */
    SWITCH_RECORDS_OF_TASKS = 2,
    SWITCH_RECORDS_OF_CPUS = 3,
};

/* The layouts are those that `perf report -D` shows. */
struct intel_pt_words {
    uint64_t pmu_type;
    uint64_t time_shift, time_multiplier, time_zero, has_time_zero;
    uint64_t tsc_bit, noretcomp_bit;
    uint64_t switches, is_snapshot, is_per_cpu;
    uint64_t mtc_bit, mtc_period_bits;
    uint64_t tsc_to_crystal_numerator, tsc_to_crystal_denominator;
    uint64_t cyc_bit, max_nonturbo_ratio;
    uint64_t filter_length; /* the text follows, with its null byte */
};

struct arm_spe_words {
    uint64_t pmu_type, is_per_cpu;
};

static void read_conversion(struct rs_trace_info *info, const volatile struct perf_event_mmap_page *page)
{
    for (bool is_stable = false; !is_stable;) {
        uint32_t sequence = __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE);
        info->conversion = (struct rs_time_conversion_record){
            .header = {RS_FILE_RECORD_TIME_CONV, 0, sizeof info->conversion},
            .shift = page->time_shift,
            .multiplier = page->time_mult,
            .zero = page->time_zero,
            .cycles = page->time_cycles,
            .mask = page->time_mask,
            .has_zero = page->cap_user_time_zero,
            .is_short = page->cap_user_time_short,
        };
        is_stable = sequence % 2 == 0 && __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE) == sequence;
    }
}

static uint64_t bits_of(const struct rs_pmu *pmu, const char *term)
{
    struct rs_pmu_format format;
    struct rs_error absent;
    return rs_pmu_read_format(pmu, term, &format, &absent) < 0 ? 0 : format.mask;
}

static void describe_intel_pt(struct rs_trace_info *info, const struct rs_plan *plan, const struct rs_pmu *pmu,
                              const char *filter, bool watches_cpus)
{
    char ratio[32] = "", *denominator;
    int64_t nonturbo = 0;
    rs_file_read_text(ratio, sizeof ratio, "%s/tsc_art_ratio", pmu->path);
    rs_file_read_number(&nonturbo, "%s/max_nonturbo_ratio", pmu->path);
    uint64_t numerator = strtoull(ratio, &denominator, 10);
    struct intel_pt_words words = {
        .pmu_type = pmu->type,
        .time_shift = info->conversion.shift,
        .time_multiplier = info->conversion.multiplier,
        .time_zero = info->conversion.zero,
        .has_time_zero = info->is_timed,
        .tsc_bit = bits_of(pmu, "tsc"),
        .noretcomp_bit = bits_of(pmu, "noretcomp"),
        .switches = watches_cpus ? SWITCH_RECORDS_OF_CPUS : SWITCH_RECORDS_OF_TASKS,
        .is_snapshot = plan->settings.aux_overwrite,
        .is_per_cpu = true,
        .mtc_bit = bits_of(pmu, "mtc"),
        .mtc_period_bits = bits_of(pmu, "mtc_period"),
        .tsc_to_crystal_numerator = numerator,
        .tsc_to_crystal_denominator = *denominator == ':' ? strtoull(denominator + 1, NULL, 10) : 0,
        .cyc_bit = bits_of(pmu, "cyc"),
        .max_nonturbo_ratio = (uint64_t)nonturbo,
        .filter_length = filter ? strlen(filter) : 0,
    };
    info->decoder = DECODER_INTEL_PT;
    rs_buffer_add(&info->words, &words, sizeof words);
    if (words.filter_length) {
        rs_buffer_add(&info->words, filter, (size_t)words.filter_length);
        rs_buffer_fill(&info->words, 0, 8 - words.filter_length % 8);
    }
}

static int describe(struct rs_trace_info *info, const struct rs_session *session, const struct rs_event_spec *spec,
                    struct rs_cell cell, struct rs_error *error)
{
    const struct rs_plan *plan = rs_session_plan(session);
    read_conversion(info, rs_ring_page(cell.ring));
    info->is_timed = info->conversion.has_zero && info->conversion.multiplier && !plan->tracking.attr.use_clockid;

    struct rs_pmus pmus = {.sysfs = "/sys"};
    int result = rs_pmus_load(&pmus, error);
    const struct rs_pmu *pmu = rs_pmus_named(&pmus, spec->pmu);
    if (pmu && rs_tracer_of(pmu->name) == RS_TRACER_INTEL_PT)
        describe_intel_pt(info, plan, pmu, spec->filter, cell.tid == RS_ANY_THREAD);
    if (pmu && rs_tracer_of(pmu->name) == RS_TRACER_ARM_SPE) {
        info->decoder = DECODER_ARM_SPE;
        rs_buffer_add(&info->words, &(struct arm_spe_words){pmu->type, true}, sizeof(struct arm_spe_words));
    }
    rs_pmus_free(&pmus);
    if (info->decoder && !info->is_timed)
        rs_session_warn(session, "%s, so a decoder cannot tell when the trace ran, nor in which thread",
                        plan->settings.has_clock ? "the trace has a clock of its own, which -k cannot change"
                                                 : "this kernel does not relate the trace's clock to its own");
    return info->words.failed ? rs_fail_memory(error) : result;
}

int rs_trace_info_init(struct rs_trace_info *info, const struct rs_session *session, struct rs_error *error)
{
    const struct rs_plan *plan = rs_session_plan(session);
    *info = (struct rs_trace_info){0};
    for (size_t i = 0; i < plan->events.count; i++) {
        const struct rs_event *event =
            plan->events.items[i].writes_trace ? rs_event_list_at(rs_session_events(session), i) : NULL;
        for (size_t cell = 0; event && cell < rs_event_cell_count(event); cell++)
            if (rs_event_cell(event, cell).ring)
                return describe(info, session, plan->events.items[i].spec, rs_event_cell(event, cell), error);
    }
    return 0;
}

void rs_trace_info_free(struct rs_trace_info *info)
{
    rs_buffer_free(&info->words);
}

int rs_trace_info_write(const struct rs_trace_info *info, struct rs_writer *writer, struct rs_error *error)
{
    int result = info->is_timed ? rs_writer_add(writer, &info->conversion, sizeof info->conversion, error) : 0;
    if (result < 0 || !info->decoder)
        return result;
    return rs_writer_add_aux_info(writer, info->decoder, (const void *)info->words.data, info->words.size / 8, error);
}

uint64_t rs_trace_ticks(const struct rs_trace_info *info, uint64_t time)
{
    if (!info->is_timed)
        return time;
    uint64_t since_zero = time - info->conversion.zero, multiplier = info->conversion.multiplier;
    unsigned shift = info->conversion.shift % 64;
    return (since_zero / multiplier << shift) + (since_zero % multiplier << shift) / multiplier;
}

static int hand_over_area(struct rs_ring *ring, size_t index, uint64_t time, rs_trace_fn *take, void *context,
                          struct rs_error *error)
{
    struct rs_snapshot copy;
    int result = rs_ring_aux_snapshot(ring, &copy, error);
    if (result < 0)
        return result;
    struct rs_aux_piece piece = {
        .parts = {{copy.data, copy.size}},
        .offset = copy.offset,
        .reference = time,
        .area = (uint32_t)index,
        .tid = rs_ring_tid(ring),
        .cpu = rs_ring_cpu(ring),
    };
    if (copy.size)
        result = take(context, &piece, error);
    rs_snapshot_free(&copy);
    return result;
}

static int switch_tracers(struct rs_drain *drain, const struct rs_event_list *list, bool enabled,
                          struct rs_error *error)
{
    int result = 0;
    rs_drain_lock(drain);
    for (size_t i = 0; result == 0 && i < rs_event_list_count(list); i++) {
        struct rs_event *event = rs_event_list_at(list, i);
        if (event->flags & RS_EVENT_AUX)
            result = enabled ? rs_event_enable(event, error) : rs_event_disable(event, error);
    }
    rs_drain_unlock(drain);
    return result;
}

int rs_trace_dump(struct rs_session *session, rs_trace_fn *take, void *context, struct rs_error *error)
{
    struct rs_drain *drain = rs_session_drain(session);
    const struct rs_event_list *list = rs_session_events(session);
    if (!rs_session_plan(session)->settings.aux_overwrite)
        return 0;
    int result = switch_tracers(drain, list, false, error);
    uint64_t stopped_by = rs_session_now(session);
    for (size_t i = 0; result == 0; i++) {
        rs_drain_lock(drain);
        struct rs_ring *ring = rs_event_list_ring(list, i);
        rs_drain_unlock(drain);
        if (!ring)
            break;
        if (rs_ring_aux_size(ring))
            result = hand_over_area(ring, i, stopped_by, take, context, error);
    }
    int resumed = rs_session_is_sampling(session) ? switch_tracers(drain, list, true, result < 0 ? NULL : error) : 0;
    return result < 0 ? result : resumed;
}
