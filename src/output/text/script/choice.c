/* SPDX-License-Identifier: MIT */
/* The rules of a filter that go by names. They keep what a profile keeps. */
#include "output/text/script/printer.h"
#include "profile/profile.h"
#include "unwind/chain.h"

static bool keeps_place(struct rs_printer *printer, const struct rs_pipeline_item *item)
{
    const struct rs_script_plan *plan = printer->plan;
    struct rs_chain_frame frame = rs_locate(&item->task, item->record->misc, item->ip);
    struct rs_place place = rs_find_place(printer, &frame, item->time, 0);
    return rs_filter_keeps_code(plan->filter, place.object ? place.object->name : "[unknown]",
                                place.symbol.function.name);
}

static unsigned match_frame(struct rs_printer *printer, const struct rs_chain_frame *frame, uint64_t time)
{
    struct rs_object *object = frame->mapping ? frame->mapping->object : NULL;
    uint32_t epoch = object ? rs_symbolizer_epoch(printer->plan->symbolizer, object, frame->offset, time) : 0;
    return rs_match_address(&printer->matcher, object, epoch, frame->offset) |
           (frame->begins_inferred ? rs_match_name(&printer->matcher, "[inferred]") : 0);
}

static bool keeps_stack(struct rs_printer *printer, const struct rs_pipeline_item *item)
{
    size_t length = item->chain_length, left = printer->plan->options.max_stack - (size_t)1;
    bool is_cut = rs_chain_take_end(item->chain, &length) != RS_STACK_WHOLE, has_more;
    struct rs_chain_frame frame = rs_locate(&item->task, item->record->misc, item->ip);
    struct rs_chain_reader callers =
        rs_chain_read_callers(&item->task, item->record->misc, item->ip, item->chain, length);
    unsigned matches = rs_is_probe_cost(item->record->misc, item->ip) ? rs_match_name(&printer->matcher, RS_PROBE_FRAME)
                                                                      : match_frame(printer, &frame, item->time);
    while ((has_more = rs_chain_next(&callers, &frame)) && left--)
        matches |= match_frame(printer, &frame, item->time);
    matches |= is_cut || has_more ? rs_match_name(&printer->matcher, "[truncated]") : 0;
    printer->matches |= matches;
    printer->out->failed |= printer->matcher.failed;
    return rs_filter_keeps_stack(printer->plan->filter, matches);
}

bool rs_printer_keeps(struct rs_printer *printer, const struct rs_pipeline_item *item)
{
    const struct rs_script_plan *plan = printer->plan;
    return (!rs_filter_has_code_rule(plan->filter) || keeps_place(printer, item)) &&
           (!rs_filter_reads_stacks(&plan->options.filter) || keeps_stack(printer, item));
}
