/* SPDX-License-Identifier: MIT */
/* A sample as one line of JSON. Members have the names of the -F fields that select them. */
#include "output/text/script/hardware_names.h"
#include "output/text/script/printer.h"
#include "output/text/script/tracepoints.h"

static void put_memory_access(struct rs_json *json, const struct rs_sample *sample, uint32_t fields)
{
    if (fields & RS_FIELD_ADDR)
        rs_json_address(json, "addr", sample->addr);
    if (fields & RS_FIELD_PHYS_ADDR)
        rs_json_address(json, "phys_addr", sample->phys_addr);
    if (fields & RS_FIELD_DATA_SRC) {
        rs_json_raw(json, "data_src", "\"", 1);
        rs_put_data_source(json->out, sample->data_src);
        rs_buffer_char(json->out, '"');
    }
    if (fields & RS_FIELD_WEIGHT)
        rs_json_unsigned(json, "weight",
                         sample->fields & PERF_SAMPLE_WEIGHT_STRUCT ? (uint32_t)sample->weight : sample->weight);
    if (fields & RS_FIELD_INS_LAT)
        rs_json_unsigned(json, "ins_lat", (uint16_t)(sample->weight >> 32));
    if (fields & RS_FIELD_RETIRE_LAT)
        rs_json_unsigned(json, "retire_lat", sample->weight >> 48);
    if (fields & RS_FIELD_DATA_PAGE_SIZE)
        rs_json_unsigned(json, "data_page_size", sample->data_page_size);
    if (fields & RS_FIELD_CODE_PAGE_SIZE)
        rs_json_unsigned(json, "code_page_size", sample->code_page_size);
}

static void put_registers(struct rs_json *json, const char *key, uint32_t machine, const struct rs_regs *registers)
{
    uint64_t value;
    rs_json_object(json, key);
    for (unsigned number = 0; number < 64; number++)
        if (rs_regs_get(registers, number, &value))
            rs_json_address(json, rs_register_name(machine, number).text, value);
    rs_json_close(json);
}

static void put_branch_end(struct rs_printer *printer, struct rs_json *json, const struct rs_pipeline_item *item,
                           const char *key, uint64_t address, uint32_t fields)
{
    struct rs_chain_frame frame = rs_locate_anywhere(&item->task, address);
    rs_json_object(json, key);
    rs_json_address(json, "ip", address);
    if (fields & RS_FIELD_BRSTACKSYM)
        rs_json_string(json, "sym", rs_find_place(printer, &frame, item->time, 0).symbol.function.name);
    if (fields & RS_FIELD_DSO)
        rs_json_string(json, "dso", frame.mapping ? frame.mapping->object->path : NULL);
    if ((fields & RS_FIELD_BRSTACKOFF) && frame.mapping)
        rs_json_address(json, "dsoff", frame.offset);
    rs_json_close(json);
}

static void put_branches(struct rs_printer *printer, struct rs_json *json, const struct rs_pipeline_item *item,
                         const struct rs_sample *sample, uint32_t fields)
{
    rs_json_array(json, "brstack");
    for (uint32_t i = 0; i < sample->branch_count; i++) {
        struct rs_branch_facts facts = rs_describe_branch(&sample->branches[i]);
        rs_json_object(json, NULL);
        put_branch_end(printer, json, item, "from", sample->branches[i].from, fields);
        put_branch_end(printer, json, item, "to", sample->branches[i].to, fields);
        if (facts.prediction != '-')
            rs_json_bool(json, "mispredicted", facts.prediction == 'M');
        rs_json_unsigned(json, "cycles", facts.cycles);
        if (facts.type[0])
            rs_json_string(json, "type", facts.type);
        if (facts.in_transaction)
            rs_json_bool(json, "in_transaction", true);
        if (facts.aborted)
            rs_json_bool(json, "aborted", true);
        rs_json_close(json);
    }
    rs_json_close(json);
}

/* The text of a frame comes from a cache, ending with a comma. */
static void drop_last_comma(struct rs_buffer *out)
{
    out->size -= out->size && out->data[out->size - 1] == ',';
}

static void put_code(struct rs_printer *printer, struct rs_json *json, const struct rs_pipeline_item *item,
                     uint32_t fields)
{
    rs_json_raw(json, NULL, "", 0);
    rs_put_location(printer, item, fields);
    drop_last_comma(json->out);
    if (!rs_shows_stack(printer, item, fields))
        return;
    rs_json_array(json, "stack");
    rs_put_stack(printer, item, fields);
    drop_last_comma(json->out);
    rs_json_close(json);
}

void rs_put_sample_json(struct rs_printer *printer, const struct rs_pipeline_item *item, uint32_t fields)
{
    const struct rs_header *header = printer->plan->header;
    struct rs_json json = {.out = printer->out};
    struct rs_sample sample;
    fields = rs_decode_details(printer, item, fields, &sample);
    rs_json_line_start(printer, &json, item, item->task.thread->comm, fields);
    if (fields & RS_FIELD_EVENT)
        rs_json_string(&json, "event", header->events.items[item->event].name);
    if (fields & RS_FIELD_PERIOD)
        rs_json_unsigned(&json, "period", item->period);
    if ((fields & RS_FIELD_TRACE) && printer->tracepoints) {
        rs_json_string(&json, "trace", rs_tracepoint_text(printer->tracepoints, item->event, &item->task, &sample));
        rs_tracepoint_json(printer->tracepoints, item->event, &sample, &json, "fields");
    }
    put_memory_access(&json, &sample, fields);
    if (fields & RS_FIELD_CGROUP)
        rs_json_string(&json, "cgroup", rs_machine_cgroup(printer->machine, item->cgroup));
    if (fields & RS_FIELD_IP)
        put_code(printer, &json, item, fields);
    if (fields & RS_FIELD_IREGS)
        put_registers(&json, "iregs", header->elf_machine, &sample.intr_regs);
    if (fields & RS_FIELD_UREGS)
        put_registers(&json, "uregs", header->elf_machine, &sample.user_regs);
    if (fields & RS_FIELDS_OF_BRANCHES)
        put_branches(printer, &json, item, &sample, fields);
    rs_json_close(&json);
}
