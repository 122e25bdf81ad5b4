/* SPDX-License-Identifier: MIT */
#include "flight/surroundings.h"

void rs_surroundings_attach(struct rs_surroundings *around, struct rs_session *session, struct rs_stage *stage)
{
    around->session = session;
    around->stage = stage;
    around->header = rs_stage_header(stage);
    around->objects = rs_stage_objects(stage);
    around->symbolizer = rs_stage_symbolizer(stage);
    around->machine = rs_stage_machine(stage);
    around->unwinder = rs_stage_unwinder(stage);
}

struct rs_moment rs_moment_of(const struct rs_staged *staged)
{
    const struct perf_event_header *record = staged->record;
    struct rs_moment moment = {record, staged->time, staged->event};
    if (record->type == PERF_RECORD_SAMPLE || rs_machine_follows(record->type) ||
        (rs_is_switch(record) && staged->task.thread && staged->task.thread->pid > 0))
        moment.task = staged->task;
    return moment;
}
