/* SPDX-License-Identifier: MIT */
/* A sample in perf script's layout. The order and the spacing are what other tools parse. */
#include <inttypes.h>

#include "output/common/escape.h"
#include "output/common/number.h"
#include "output/text/script/hardware_names.h"
#include "output/text/script/printer.h"
#include "output/text/script/tracepoints.h"

struct line {
    struct rs_printer *printer;
    struct rs_buffer *out;
    const struct rs_pipeline_item *item;
    uint32_t fields;
    struct rs_sample sample;
};

static void put_trace(const struct line *line)
{
    struct rs_tracepoints *tracepoints = line->printer->tracepoints;
    const char *text =
        tracepoints ? rs_tracepoint_text(tracepoints, line->item->event, &line->item->task, &line->sample) : NULL;
    if (text)
        rs_escape(line->out, RS_ESCAPE_TERMINAL, text);
}

static struct rs_place place_of(const struct line *line, uint64_t address)
{
    struct rs_chain_frame frame = rs_locate_anywhere(&line->item->task, address);
    return rs_find_place(line->printer, &frame, line->item->time, 0);
}

static void put_data_address(const struct line *line)
{
    const struct perf_event_attr *attr = &line->printer->plan->header->events.items[line->item->event].attr;
    rs_put_hex(line->out, line->sample.addr, 16);
    bool is_fault = attr->type == PERF_TYPE_SOFTWARE &&
                    (attr->config == PERF_COUNT_SW_PAGE_FAULTS || attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
                     attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
    if (!is_fault)
        return;
    struct rs_place place = place_of(line, line->sample.addr);
    if (line->fields & RS_FIELD_SYM) {
        rs_buffer_char(line->out, ' ');
        rs_put_symbol(line->out, &place, place.symbol.function.name, line->fields);
    }
    rs_put_object(line->out, &place, line->fields);
}

static void put_memory_access(const struct line *line)
{
    struct rs_buffer *out = line->out;
    const struct rs_sample *sample = &line->sample;
    if (line->fields & RS_FIELD_ADDR)
        put_data_address(line);
    if (line->fields & RS_FIELD_DATA_SRC) {
        size_t start = out->size, *width = &line->printer->data_source_width;
        rs_put_hex(out, sample->data_src, 16);
        rs_buffer_char(out, ' ');
        rs_put_data_source(out, sample->data_src);
        *width = RS_MAX(*width, out->size - start);
        rs_put_padding(out, start, -(int)*width);
    }
    if (line->fields & RS_FIELD_WEIGHT)
        rs_put_unsigned(out, sample->fields & PERF_SAMPLE_WEIGHT_STRUCT ? (uint32_t)sample->weight : sample->weight,
                        16);
    if (line->fields & RS_FIELD_INS_LAT)
        rs_put_unsigned(out, (uint16_t)(sample->weight >> 32), 16);
    if (line->fields & RS_FIELD_RETIRE_LAT)
        rs_put_unsigned(out, sample->weight >> 48, 16);
}

static void put_registers(const struct line *line, const struct rs_regs *registers)
{
    if (!registers->mask)
        return;
    rs_buffer_printf(line->out, " ABI:%" PRIu64 " ", registers->abi);
    uint64_t value;
    for (unsigned number = 0; number < 64; number++)
        if (rs_regs_get(registers, number, &value))
            rs_buffer_printf(line->out, "%5s:0x%" PRIx64 " ",
                             rs_register_name(line->printer->plan->header->elf_machine, number).text, value);
}

static void put_branch_end(const struct line *line, uint32_t form, uint64_t address)
{
    struct rs_buffer *out = line->out;
    struct rs_place place = {.offset = address};
    if (form != RS_FIELD_BRSTACK || (line->fields & RS_FIELD_DSO))
        place = place_of(line, address);
    if (form == RS_FIELD_BRSTACKSYM) {
        rs_put_symbol(out, &place, place.symbol.function.name, RS_FIELD_SYMOFF);
    } else {
        rs_buffer_text(out, "0x");
        rs_put_hex(out, form == RS_FIELD_BRSTACK ? address : place.offset, 0);
    }
    size_t start = out->size;
    rs_put_object(out, &place, line->fields);
    if (line->printer->plan->options.old_layout && out->size > start)
        memmove(out->data + start, out->data + start + 1, --out->size - start);
}

static void put_branches(const struct line *line)
{
    uint32_t forms = line->fields & RS_FIELDS_OF_BRANCHES, form = forms & -forms;
    for (uint32_t i = 0; i < line->sample.branch_count; i++) {
        const struct perf_branch_entry *branch = &line->sample.branches[i];
        struct rs_branch_facts facts = rs_describe_branch(branch);
        rs_buffer_text(line->out, form == RS_FIELD_BRSTACKSYM ? "" : " ");
        put_branch_end(line, form, branch->from);
        rs_buffer_char(line->out, '/');
        put_branch_end(line, form, branch->to);
        const char flags[] = {'/', facts.prediction,          '/', facts.in_transaction ? 'X' : '-',
                              '/', facts.aborted ? 'A' : '-', '/'};
        rs_buffer_add(line->out, flags, sizeof flags);
        rs_put_unsigned(line->out, facts.cycles, 0);
        rs_buffer_char(line->out, '/');
        rs_buffer_text(line->out, facts.type);
        if (!line->printer->plan->options.old_layout) {
            rs_buffer_char(line->out, '/');
            rs_buffer_text(line->out, facts.speculation);
        }
        rs_buffer_char(line->out, ' ');
    }
}

static void put_page_size(struct rs_buffer *out, uint64_t size)
{
    const char *unit = "BKMG";
    for (; size >= 1024 && unit[1]; size /= 1024)
        unit++;
    if (size)
        rs_buffer_printf(out, " %" PRIu64 "%c", size, *unit);
    else
        rs_buffer_text(out, " N/A");
}

static void put_trailing_details(const struct line *line)
{
    if (line->fields & RS_FIELD_IREGS)
        put_registers(line, &line->sample.intr_regs);
    if (line->fields & RS_FIELD_UREGS)
        put_registers(line, &line->sample.user_regs);
    if (line->fields & RS_FIELDS_OF_BRANCHES)
        put_branches(line);
    if (line->fields & RS_FIELD_PHYS_ADDR)
        rs_put_hex(line->out, line->sample.phys_addr, 16);
    if (line->fields & RS_FIELD_DATA_PAGE_SIZE)
        put_page_size(line->out, line->sample.data_page_size);
    if (line->fields & RS_FIELD_CODE_PAGE_SIZE)
        put_page_size(line->out, line->sample.code_page_size);
}

void rs_put_sample_text(struct rs_printer *printer, const struct rs_pipeline_item *item, uint32_t fields)
{
    struct rs_buffer *out = printer->out;
    struct line line; /* not zeroed: the sample is large, and mostly not needed */
    line.printer = printer;
    line.out = out;
    line.item = item;
    line.fields = fields = rs_decode_details(printer, item, fields, &line.sample);

    rs_put_line_start(printer, item, item->task.thread->comm, fields);
    if (fields & RS_FIELD_PERIOD) {
        rs_put_unsigned(out, item->period, 10);
        rs_buffer_char(out, ' ');
    }
    if (fields & RS_FIELD_EVENT)
        rs_buffer_text(out, printer->plan->event_texts[item->event]);
    if (fields & RS_FIELD_FLAGS)
        rs_buffer_fill(out, ' ', 24);
    if (fields & RS_FIELD_TRACE)
        put_trace(&line);
    put_memory_access(&line);
    if (fields & RS_FIELD_CGROUP) {
        const char *path = rs_machine_cgroup(printer->machine, item->cgroup);
        rs_buffer_char(out, ' ');
        rs_escape(out, RS_ESCAPE_TERMINAL, path ? path : "unknown");
    }
    if (rs_shows_stack(printer, item, fields)) {
        rs_buffer_char(out, '\n');
        rs_put_stack(printer, item, fields);
    } else if (fields & RS_FIELD_IP) {
        rs_put_location(printer, item, fields);
    }
    put_trailing_details(&line);
    rs_buffer_char(out, '\n');
}
