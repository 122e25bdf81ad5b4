/* SPDX-License-Identifier: MIT */
#include "symbol/embedded.h"

#include "object/naming.h"
#include "object/state.h"

static bool read_table(struct rs_embedded_names *embedded)
{
    /* Only the symbols that were hit are there, so one without a size cannot be taken to end at the next. */
    for (size_t i = 0; i < embedded->file.symbols.count; i++) {
        const struct rs_header_symbol *symbol = &embedded->file.symbols.items[i];
        struct rs_table_symbol entry = {symbol->address, symbol->size, symbol->name, .rank = RS_RANK_SIZED};
        if (!rs_symbol_table_add(&embedded->table, entry))
            return false;
    }
    return rs_symbol_table_finish(&embedded->table);
}

/* What to add to an offset in the object to get an address in the table. */
static uint64_t shift_of(const struct rs_header_file *file, struct rs_object *object)
{
    bool has_offset = file->min_offset != UINT64_MAX;
    if (file->kind == RS_HEADER_FILE_MODULE && has_offset)
        return file->min_address - file->min_offset - object->base;
    if (file->kind == RS_HEADER_FILE_ELF && !rs_is_simpleperf_jit_file(file->path))
        return file->min_address - (has_offset ? file->min_offset : rs_object_state(object)->first_offset);
    return 0;
}

bool rs_embedded_describe(struct rs_embedded_names *embedded, struct rs_object *object, uint64_t offset,
                          struct rs_answer *answer)
{
    if (!embedded->file.symbols.count)
        return true;
    if (!embedded->read && !read_table(embedded)) {
        rs_symbol_table_free(&embedded->table);
        return false;
    }
    embedded->read = true;
    uint64_t shift = shift_of(&embedded->file, object);
    const struct rs_table_symbol *symbol = rs_symbol_table_find(&embedded->table, offset + shift);
    if (symbol)
        rs_answer_function(answer, symbol->name, symbol->start - shift, symbol->size);
    return true;
}
