/* SPDX-License-Identifier: MIT */
#include "object/frame_table.h"

#include <dwarf.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/cursor.h"
#include "base/prefetch.h"
#include "base/vector.h"
#include "object/go/table.h"

/* Bounds the work that one entry can cause, since many may share a CIE. Real strings have at most six letters. */
#define MAX_AUGMENTATION 16

struct indexed_fde {
    uint64_t start, offset;
};

struct section {
    struct rs_frame_section bytes;
    bool is_debug_frame, is_32_bit, swap;
    atomic_bool indexed;
    RS_VECTOR(struct indexed_fde) index;
};

struct rs_frame_table {
    struct rs_frame_sections given;
    struct section eh_frame, debug_frame;
    const uint8_t *search_table; /* of .eh_frame_hdr: pairs of 32-bit offsets, to a function and to its FDE */
    size_t search_count;
    pthread_mutex_t indexing;
};

/* The part that CIEs and FDEs share. */
struct entry {
    struct rs_cursor body; /* its offsets count from the start of the section */
    uint64_t cie_offset, next_offset;
    bool is_cie;
};

struct cie_format {
    uint8_t pointer_encoding;
    bool has_augmentation_data;
};

static uint64_t read_number(struct rs_cursor *cursor, uint8_t encoding, bool is_32_bit)
{
    switch (encoding & 0x0f) {
    case DW_EH_PE_absptr:
        return is_32_bit ? rs_cursor_u32(cursor) : rs_cursor_u64(cursor);
    case DW_EH_PE_uleb128:
        return rs_cursor_uleb128(cursor);
    case DW_EH_PE_sleb128:
        return (uint64_t)rs_cursor_sleb128(cursor);
    case DW_EH_PE_udata2:
        return rs_cursor_u16(cursor);
    case DW_EH_PE_sdata2:
        return (uint64_t)(int16_t)rs_cursor_u16(cursor);
    case DW_EH_PE_udata4:
        return rs_cursor_u32(cursor);
    case DW_EH_PE_sdata4:
        return (uint64_t)(int32_t)rs_cursor_u32(cursor);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return rs_cursor_u64(cursor);
    default:
        rs_cursor_fail(cursor);
        return 0;
    }
}

/* `base` is the address of the cursor's first byte. */
static uint64_t read_pointer(struct rs_cursor *cursor, uint8_t encoding, uint64_t base, bool is_32_bit)
{
    uint64_t place = base + rs_cursor_offset(cursor), value = read_number(cursor, encoding, is_32_bit);
    if ((encoding & 0xf0) == DW_EH_PE_pcrel)
        value += place;
    else if ((encoding & 0xf0) != DW_EH_PE_absptr)
        rs_cursor_fail(cursor);
    return is_32_bit ? (uint32_t)value : value;
}

static bool read_entry(const struct section *section, uint64_t offset, struct entry *entry)
{
    struct rs_cursor cursor = rs_cursor_over(section->bytes.data, section->bytes.size, section->swap);
    rs_cursor_seek(&cursor, offset);
    uint64_t length = rs_cursor_u32(&cursor);
    bool is_wide = length == UINT32_MAX;
    if (is_wide)
        length = rs_cursor_u64(&cursor);
    if (!length || length > rs_cursor_left(&cursor))
        return false;
    cursor.end = cursor.at + length;
    uint64_t id_offset = rs_cursor_offset(&cursor);
    uint64_t id = is_wide && section->is_debug_frame ? rs_cursor_u64(&cursor) : rs_cursor_u32(&cursor);
    *entry = (struct entry){
        .body = cursor,
        .cie_offset = section->is_debug_frame ? id : id_offset - id,
        .next_offset = id_offset + length,
        .is_cie = section->is_debug_frame ? id == (is_wide ? UINT64_MAX : UINT32_MAX) : id == 0,
    };
    return !cursor.failed;
}

static bool read_augmentation(const struct section *section, const char *letters, struct rs_cursor *cursor,
                              struct cie_format *format, struct rs_fde *fde)
{
    struct rs_cursor data = rs_cursor_over(NULL, 0, false);
    format->has_augmentation_data = *letters == 'z';
    if (format->has_augmentation_data) {
        data = rs_cursor_slice(cursor, rs_cursor_uleb128(cursor));
        letters++;
    }
    for (; *letters; letters++) {
        if (*letters == 'R')
            format->pointer_encoding = rs_cursor_u8(&data);
        else if (*letters == 'L')
            rs_cursor_u8(&data);
        else if (*letters == 'P')
            read_number(&data, rs_cursor_u8(&data), section->is_32_bit);
        else if (*letters == 'S')
            fde->is_signal_frame = true;
        else if (*letters != 'B' && *letters != 'G') /* arm64's second signing key, and tagged stack memory */
            return false;
    }
    return !data.failed;
}

static bool read_cie(const struct section *section, uint64_t offset, struct cie_format *format, struct rs_fde *fde)
{
    struct entry entry;
    if (!read_entry(section, offset, &entry) || !entry.is_cie)
        return false;
    struct rs_cursor *cursor = &entry.body;
    uint8_t version = rs_cursor_u8(cursor);
    if ((version != 1 && version != 3 && version != 4) ||
        !memchr(cursor->at, 0, RS_MIN(rs_cursor_left(cursor), MAX_AUGMENTATION)))
        return false;
    const char *augmentation = rs_cursor_string(cursor);
    if (version == 4) {
        uint8_t address_size = rs_cursor_u8(cursor), segment_size = rs_cursor_u8(cursor);
        if (address_size != (section->is_32_bit ? 4 : 8) || segment_size)
            return false;
    }
    fde->code_alignment = rs_cursor_uleb128(cursor);
    fde->data_alignment = rs_cursor_sleb128(cursor);
    fde->return_register = version == 1 ? rs_cursor_u8(cursor) : rs_cursor_uleb128(cursor);
    if (!read_augmentation(section, augmentation, cursor, format, fde))
        return false;
    fde->initial_instructions = cursor->at;
    fde->initial_size = rs_cursor_left(cursor);
    return !cursor->failed;
}

static bool read_fde(const struct section *section, struct entry *entry, struct rs_fde *fde)
{
    struct cie_format format = {.pointer_encoding = DW_EH_PE_absptr};
    *fde = (struct rs_fde){.in_debug_frame = section->is_debug_frame, .swap = section->swap};
    if (entry->is_cie || !read_cie(section, entry->cie_offset, &format, fde))
        return false;
    struct rs_cursor *cursor = &entry->body;
    fde->start = read_pointer(cursor, format.pointer_encoding, section->bytes.address, section->is_32_bit);
    fde->end = fde->start + read_number(cursor, format.pointer_encoding, section->is_32_bit);
    if (format.has_augmentation_data)
        rs_cursor_bytes(cursor, rs_cursor_uleb128(cursor));
    fde->instructions = cursor->at;
    fde->size = rs_cursor_left(cursor);
    /* A linker leaves the entries of the functions that it discards at address 0. */
    return !cursor->failed && fde->start && fde->start < fde->end;
}

static bool covers(const struct section *section, uint64_t offset, uint64_t address, struct rs_fde *fde)
{
    struct entry entry;
    return read_entry(section, offset, &entry) && read_fde(section, &entry, fde) && fde->start <= address &&
           address < fde->end;
}

static int compare_starts(const void *left, const void *right)
{
    const struct indexed_fde *a = left, *b = right;
    return a->start != b->start ? RS_COMPARE(a->start, b->start) : RS_COMPARE(a->offset, b->offset);
}

/* Out of memory leaves part of an index, which finds fewer entries but no wrong one. */
static void build_index(struct section *section)
{
    struct entry entry;
    struct rs_fde fde;
    for (uint64_t offset = 0; read_entry(section, offset, &entry); offset = entry.next_offset)
        if (read_fde(section, &entry, &fde) &&
            !rs_vector_push(&section->index, (struct indexed_fde){fde.start, offset}))
            break;
    rs_vector_sort(&section->index, compare_starts);
}

static void index_once(struct rs_frame_table *table, struct section *section)
{
    if (atomic_load_explicit(&section->indexed, memory_order_acquire))
        return;
    pthread_mutex_lock(&table->indexing);
    if (!atomic_load_explicit(&section->indexed, memory_order_relaxed)) {
        if (section->is_debug_frame && table->given.load_debug_frame)
            section->bytes = table->given.load_debug_frame(table->given.context);
        build_index(section);
        atomic_store_explicit(&section->indexed, true, memory_order_release);
    }
    pthread_mutex_unlock(&table->indexing);
}

static bool search_index(struct rs_frame_table *table, struct section *section, uint64_t address, struct rs_fde *fde)
{
    index_once(table, section);
    size_t low = 0, high = section->index.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (section->index.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && covers(section, section->index.items[low - 1].offset, address, fde);
}

static uint64_t header_address(const struct rs_frame_table *table, size_t position)
{
    uint32_t offset;
    memcpy(&offset, table->search_table + position * sizeof offset, sizeof offset);
    offset = table->given.swap ? __builtin_bswap32(offset) : offset;
    return table->given.eh_frame_hdr.address + (uint64_t)(int32_t)offset;
}

static bool search_header(const struct rs_frame_table *table, uint64_t address, struct rs_fde *fde)
{
    size_t low = 0;
    for (size_t left = table->search_count; left > 1; left -= left / 2) {
        /* The next step looks at one of these two. */
        rs_prefetch(table->search_table + (low + left / 4) * 2 * sizeof(uint32_t));
        rs_prefetch(table->search_table + (low + left / 2 + left / 4) * 2 * sizeof(uint32_t));
        low += header_address(table, 2 * (low + left / 2)) <= address ? left / 2 : 0;
    }
    low += header_address(table, 2 * low) <= address;
    /* An empty function shares its start with the next one, and either may be listed last. */
    for (size_t at = low; at && low - at < 4; at--) {
        if (header_address(table, 2 * at - 2) != header_address(table, 2 * low - 2))
            break;
        if (covers(&table->eh_frame, header_address(table, 2 * at - 1) - table->eh_frame.bytes.address, address, fde))
            return true;
    }
    return false;
}

struct header {
    uint64_t eh_frame_address, count;
    const uint8_t *search_table; /* NULL when it is absent or in a form that linkers do not write */
};

static bool read_header(const struct rs_frame_sections *sections, struct header *header)
{
    const struct rs_frame_section *bytes = &sections->eh_frame_hdr;
    struct rs_cursor cursor = rs_cursor_over(bytes->data, bytes->size, sections->swap);
    uint8_t version = rs_cursor_u8(&cursor), pointer_encoding = rs_cursor_u8(&cursor);
    uint8_t count_encoding = rs_cursor_u8(&cursor), table_encoding = rs_cursor_u8(&cursor);
    *header = (struct header){read_pointer(&cursor, pointer_encoding, bytes->address, sections->is_32_bit)};
    if (cursor.failed || version != 1)
        return false;
    if (count_encoding == DW_EH_PE_udata4 && table_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4)) {
        header->count = rs_cursor_u32(&cursor);
        header->search_table = rs_cursor_array(&cursor, header->count, 2 * sizeof(uint32_t));
    }
    return true;
}

bool rs_frame_header_target(const struct rs_frame_sections *sections, uint64_t *eh_frame_address)
{
    struct header header;
    if (!read_header(sections, &header))
        return false;
    *eh_frame_address = header.eh_frame_address;
    return true;
}

struct rs_frame_table *rs_frame_table_new(const struct rs_frame_sections *sections)
{
    struct rs_frame_table *table = calloc(1, sizeof *table);
    if (!table) {
        rs_go_table_free(sections->go);
        return NULL;
    }
    table->given = *sections;
    table->eh_frame.bytes = sections->eh_frame;
    table->debug_frame.is_debug_frame = true;
    table->eh_frame.is_32_bit = table->debug_frame.is_32_bit = sections->is_32_bit;
    table->eh_frame.swap = table->debug_frame.swap = sections->swap;
    pthread_mutex_init(&table->indexing, NULL);

    struct header header;
    if (read_header(sections, &header) && header.search_table) {
        table->search_table = header.search_table;
        table->search_count = header.count;
    }
    return table;
}

void rs_frame_table_free(struct rs_frame_table *table)
{
    if (!table)
        return;
    rs_vector_free(&table->eh_frame.index);
    rs_vector_free(&table->debug_frame.index);
    rs_go_table_free(table->given.go);
    pthread_mutex_destroy(&table->indexing);
    free(table);
}

struct rs_go_table *rs_frame_table_go(const struct rs_frame_table *table)
{
    return table ? table->given.go : NULL;
}

bool rs_frame_table_find(struct rs_frame_table *table, uint64_t address, struct rs_fde *fde)
{
    if (!table)
        return false;
    if (table->search_count ? search_header(table, address, fde) : search_index(table, &table->eh_frame, address, fde))
        return true;
    return search_index(table, &table->debug_frame, address, fde);
}
