/* SPDX-License-Identifier: MIT */
#include "flight/timed_calls.h"

#include "flight/schedule.h"
#include "flight/watchers.h"

struct rs_timed_calls {
    struct rs_recorder_guest guest;
    struct rs_recorder *recorder;
    struct rs_surroundings around;
    struct rs_watchers watchers;
    struct rs_tracer tracer;
    uint64_t file_start;
    bool has_begun;
    struct rs_error failure; /* of a write; its code is 0 when there was none */
};

static struct rs_timed_calls *self_of(struct rs_recorder_guest *guest)
{
    return RS_CONTAINER_OF(guest, struct rs_timed_calls, guest);
}

static int keep(void *context, const struct rs_moment *moment, const struct rs_sample *sample)
{
    struct rs_timed_calls *calls = context;
    struct rs_staged staged = {moment->record, moment->time, moment->event, moment->task, *sample};
    return rs_recorder_add(calls->recorder, &staged, &calls->failure);
}

static int take(struct rs_recorder_guest *guest, const struct rs_staged *staged, struct rs_error *error)
{
    struct rs_timed_calls *calls = self_of(guest);
    struct rs_moment moment = rs_moment_of(staged);
    bool is_sample = staged->record->type == PERF_RECORD_SAMPLE;
    if (rs_watchers_take(&calls->watchers, &moment, is_sample ? &staged->sample : NULL) >= 0)
        return staged->event >= rs_trigger_event(&calls->around, 0);
    return calls->failure.code ? rs_fail(error, calls->failure.code, "%s", calls->failure.message)
                               : rs_fail_memory(error);
}

static void sweep(struct rs_recorder_guest *guest)
{
    rs_watchers_sweep(&self_of(guest)->watchers, self_of(guest)->around.stage);
}

struct rs_timed_calls *rs_timed_calls_new(const struct rs_trigger *triggers, size_t count,
                                          struct rs_session_settings *settings, struct rs_error *error)
{
    struct rs_timed_calls *calls = rs_new(sizeof *calls, error);
    if (!calls)
        return NULL;
    calls->guest = (struct rs_recorder_guest){take, sweep};
    calls->around = (struct rs_surroundings){settings->target, .keep = keep, .fire_context = calls,
                                             .warn = settings->warn, .warn_context = settings->context};
    struct rs_flight_settings flight = {.triggers = triggers, .trigger_count = count};
    if (rs_watchers_init(&calls->watchers, &flight, &calls->around, error) < 0) {
        rs_timed_calls_free(calls);
        return NULL;
    }
    rs_watchers_plan(&calls->watchers, &settings->plan);
    return calls;
}

void rs_timed_calls_free(struct rs_timed_calls *calls)
{
    if (!calls)
        return;
    if (calls->recorder)
        rs_recorder_host(calls->recorder, NULL);
    rs_tracer_stop(&calls->tracer);
    rs_watchers_free(&calls->watchers);
    free(calls);
}

int rs_timed_calls_attach(struct rs_timed_calls *calls, struct rs_session *session, struct rs_recorder *recorder,
                          struct rs_error *error)
{
    calls->recorder = recorder;
    rs_surroundings_attach(&calls->around, session, rs_recorder_host(recorder, &calls->guest));
    int result = rs_watchers_attach(&calls->watchers, error);
    if (result == 0)
        rs_watchers_start_tracer(&calls->watchers, &calls->around, RS_PTRACE_AT_START, &calls->tracer);
    return result;
}

static int catch_up(void *context, struct rs_error *error)
{
    return rs_recorder_catch_up(((struct rs_timed_calls *)context)->recorder, error);
}

int rs_timed_calls_step(struct rs_timed_calls *calls, int *wait, struct rs_error *error)
{
    int result = calls->has_begun ? 0 : catch_up(calls, error);
    if (result == 0)
        result = rs_watchers_hear_tracer(&calls->watchers, &calls->around, &calls->tracer, catch_up, calls, error);
    if (result == 0)
        result = rs_watchers_settle(&calls->watchers, error);
    if (result == 0 && calls->around.target->scope == RS_SCOPE_TASKS)
        result = rs_watchers_verify(&calls->watchers, error);
    calls->has_begun = true;
    for (size_t i = 0; i < calls->watchers.count; i++)
        *wait = (int)RS_MIN((uint64_t)*wait,
                            rs_time_before(calls->watchers.items[i]->deadline, rs_now()) / RS_MILLISECOND + 1);
    return result;
}

int rs_timed_calls_descriptor(const struct rs_timed_calls *calls)
{
    return calls->tracer.helper ? calls->tracer.socket : -1;
}

int rs_timed_calls_annotate(struct rs_timed_calls *calls, struct rs_header *header, struct rs_error *error)
{
    char limited[RS_MAX_TRIGGERS * (RS_TRIGGER_TEXT_SIZE + 2)] = "";
    rs_watchers_name_limited(&calls->watchers, calls->file_start, limited, sizeof limited);
    calls->file_start = rs_now();
    int result = *limited ? rs_header_set_note(header, RS_NOTE_TRIGGER_LIMITED, limited, error) : 0;
    /* Without a tracer, nothing has told yet that a command lacks the function. */
    return result < 0 ? result : rs_watchers_verify(&calls->watchers, error);
}
