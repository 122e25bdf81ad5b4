/* SPDX-License-Identifier: MIT */
#include "symbol/dwarf/lines.h"

#include "base/buffer.h"

struct program {
    struct rs_dwarf_lines *lines;
    const struct rs_dwarf_unit *unit;
    struct rs_cursor code;
    struct rs_dwarf_format format;
    uint8_t instruction_size, line_range, opcode_base;
    int line_base;
    const uint8_t *operand_counts; /* of the standard opcodes, from 1 */

    struct rs_dwarf_row row;
    size_t first_row; /* of the sequence */
};

static bool add_source(struct program *program, rs_dwarf_sources *sources, struct rs_dwarf_source source)
{
    return rs_dwarf_file_spend(program->unit->file) && rs_vector_push(sources, source);
}

/* Before DWARF 5, number 0 is implied: the build folder, and no file. */
static bool read_old_sources(struct program *program, struct rs_cursor *header, rs_dwarf_sources *sources,
                             bool are_files)
{
    bool good = add_source(program, sources, (struct rs_dwarf_source){are_files ? NULL : program->lines->build_folder});
    for (const char *name; good && *(name = rs_cursor_string(header));) {
        good = add_source(program, sources, (struct rs_dwarf_source){name, are_files ? rs_cursor_uleb128(header) : 0});
        for (int skipped = 0; are_files && skipped < 2; skipped++) /* date and size */
            rs_cursor_uleb128(header);
    }
    return good;
}

static bool read_sources(struct program *program, struct rs_cursor *header, rs_dwarf_sources *sources)
{
    unsigned field_count = rs_cursor_u8(header);
    const struct rs_cursor first_field = *header;
    for (unsigned i = 0; i < 2 * field_count; i++)
        rs_cursor_uleb128(header);
    for (uint64_t count = rs_cursor_uleb128(header); count && !header->failed; count--) {
        struct rs_dwarf_source source = {0};
        struct rs_cursor fields = first_field;
        for (unsigned i = 0; i < field_count; i++) {
            uint64_t content = rs_cursor_uleb128(&fields);
            struct rs_dwarf_value value =
                rs_dwarf_take_value(header, program->format, (uint32_t)rs_cursor_uleb128(&fields));
            if (content == DW_LNCT_path)
                source.name = rs_dwarf_string(program->unit, value);
            else if (content == DW_LNCT_directory_index)
                source.folder = value.number;
        }
        if (!add_source(program, sources, source))
            return false;
    }
    return true;
}

static bool read_header(struct program *program)
{
    struct rs_dwarf_lines *lines = program->lines;
    lines->version = program->format.version = rs_cursor_u16(&program->code);
    if (lines->version >= 5)
        rs_cursor_bytes(&program->code, 2); /* the sizes of addresses and of segment selectors */
    struct rs_cursor header =
        rs_cursor_slice(&program->code, rs_dwarf_take_number(&program->code, program->format.offset_size));
    program->instruction_size = rs_cursor_u8(&header);
    rs_cursor_bytes(&header, lines->version >= 4 ? 2 : 1); /* operations in an instruction; default_is_stmt */
    program->line_base = (rs_cursor_u8(&header) ^ 0x80) - 0x80;
    program->line_range = rs_cursor_u8(&header);
    program->opcode_base = rs_cursor_u8(&header);
    program->operand_counts = rs_cursor_bytes(&header, program->opcode_base - 1u);
    if (header.failed || lines->version < 2 || lines->version > 5 || !program->line_range)
        return false;
    bool good = lines->version >= 5
                    ? read_sources(program, &header, &lines->folders) && read_sources(program, &header, &lines->files)
                    : read_old_sources(program, &header, &lines->folders, false) &&
                          read_old_sources(program, &header, &lines->files, true);
    return good && !header.failed;
}

static bool add_row(struct program *program)
{
    struct rs_dwarf_lines *lines = program->lines;
    if (lines->rows.count > program->first_row) {
        /* Of the rows at one address the last counts, and one that changes nothing is of no use. */
        struct rs_dwarf_row *last = &lines->rows.items[lines->rows.count - 1];
        if (last->address == program->row.address)
            *last = program->row;
        if (last->file == program->row.file && last->line == program->row.line)
            return true;
    }
    return rs_dwarf_file_spend(program->unit->file) && rs_vector_push(&lines->rows, program->row);
}

static bool end_sequence(struct program *program)
{
    struct rs_dwarf_lines *lines = program->lines;
    bool good = lines->rows.count == program->first_row ||
                (rs_vector_push(&lines->sequence_ends, lines->rows.count) &&
                 rs_dwarf_cover(&lines->sequences, program->unit->file, lines->rows.items[program->first_row].address,
                                program->row.address, lines->sequence_ends.count - 1));
    program->first_row = lines->rows.count;
    program->row = (struct rs_dwarf_row){0, 1, 1};
    return good;
}

static bool run_extended(struct program *program)
{
    struct rs_cursor operation = rs_cursor_slice(&program->code, rs_cursor_uleb128(&program->code));
    uint8_t opcode = rs_cursor_u8(&operation);
    if (opcode == DW_LNE_set_address)
        program->row.address = rs_dwarf_take_number(&operation, (unsigned)rs_cursor_left(&operation));
    return opcode != DW_LNE_end_sequence || end_sequence(program);
}

static bool run_one(struct program *program)
{
    struct rs_cursor *code = &program->code;
    struct rs_dwarf_row *row = &program->row;
    unsigned opcode = rs_cursor_u8(code);
    if (opcode >= program->opcode_base) {
        unsigned special = opcode - program->opcode_base;
        row->address += (uint64_t)(special / program->line_range) * program->instruction_size;
        row->line += (uint32_t)(program->line_base + (int)(special % program->line_range));
        return add_row(program);
    }
    switch (opcode) {
    case 0:
        return run_extended(program);
    case DW_LNS_copy:
        return add_row(program);
    case DW_LNS_advance_pc:
        row->address += rs_cursor_uleb128(code) * program->instruction_size;
        break;
    case DW_LNS_advance_line:
        row->line += (uint32_t)rs_cursor_sleb128(code);
        break;
    case DW_LNS_set_file:
        row->file = (uint32_t)rs_cursor_uleb128(code);
        break;
    case DW_LNS_const_add_pc:
        row->address += (uint64_t)((255u - program->opcode_base) / program->line_range) * program->instruction_size;
        break;
    case DW_LNS_fixed_advance_pc:
        row->address += rs_cursor_u16(code);
        break;
    default:
        for (unsigned i = 0; i < program->operand_counts[opcode - 1]; i++)
            rs_cursor_uleb128(code);
    }
    return true;
}

void rs_dwarf_lines_read(struct rs_dwarf_lines *lines, const struct rs_dwarf_unit *unit)
{
    if (!unit->root.at[RS_AT_STMT_LIST].form)
        return;
    uint64_t end;
    struct program program = {.lines = lines, .unit = unit, .format = unit->format, .row = {0, 1, 1}};
    program.code =
        rs_dwarf_take_contribution(&unit->file->sections[RS_DEBUG_LINE], unit->root.at[RS_AT_STMT_LIST].number,
                                   UINT64_MAX, &program.format.offset_size, &end);
    lines->build_folder = rs_dwarf_string(unit, unit->root.at[RS_AT_COMP_DIR]);
    bool good = read_header(&program);
    while (good && rs_cursor_left(&program.code))
        good = run_one(&program);
    unit->file->damaged |= !good || program.code.failed;
}

void rs_dwarf_lines_free(struct rs_dwarf_lines *lines)
{
    rs_vector_free(&lines->folders);
    rs_vector_free(&lines->files);
    rs_vector_free(&lines->rows);
    rs_vector_free(&lines->sequence_ends);
    rs_ranges_free(&lines->sequences.ranges);
}

const struct rs_dwarf_row *rs_dwarf_lines_find(const struct rs_dwarf_lines *lines, uint64_t address)
{
    const struct rs_range *sequence = rs_ranges_first(&lines->sequences.ranges, address);
    if (!sequence)
        return NULL;
    size_t low = sequence->id ? lines->sequence_ends.items[sequence->id - 1] : 0;
    size_t high = lines->sequence_ends.items[sequence->id];
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (lines->rows.items[middle].address <= address)
            low = middle;
        else
            high = middle;
    }
    return &lines->rows.items[low];
}

static void add_part(struct rs_buffer *path, const char *part)
{
    if (!part || !*part)
        return;
    if (part[0] == '/')
        path->size = 0;
    else if (path->size && path->data[path->size - 1] != '/')
        rs_buffer_char(path, '/');
    rs_buffer_text(path, part);
}

const char *rs_dwarf_lines_path(struct rs_dwarf_lines *lines, uint64_t number, struct rs_arena *arena)
{
    struct rs_dwarf_source *file = number < lines->files.count ? &lines->files.items[number] : NULL;
    if (!file || file->path || !file->name)
        return file ? file->path : NULL;
    struct rs_buffer path = {0};
    /* Folder 0 is the build folder itself; the others may start from it. */
    if (file->folder)
        add_part(&path, lines->build_folder);
    if (file->folder < lines->folders.count)
        add_part(&path, lines->folders.items[file->folder].name);
    add_part(&path, file->name);
    if (path.size && !path.failed)
        file->path = rs_arena_string(arena, path.data, path.size);
    rs_buffer_free(&path);
    return file->path;
}
