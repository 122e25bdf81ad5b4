/* SPDX-License-Identifier: MIT */
/*
 * Finds the frame description entry (FDE) that covers an address, in .eh_frame and then in .debug_frame. With a
 * usable .eh_frame_hdr nothing is parsed up front; otherwise a section is indexed when it is first searched.
 * Addresses are the ELF file's virtual addresses. Any number of threads may search one table.
 */
#ifndef RS_OBJECT_FRAME_TABLE_H
#define RS_OBJECT_FRAME_TABLE_H

#include "base/util.h"

struct rs_go_table;

struct rs_frame_section {
    const void *data; /* NULL when absent; borrowed for the life of the table */
    size_t size;
    uint64_t address;
};

struct rs_frame_sections {
    /* Without section headers, eh_frame may be any bytes that contain it, such as the rest of its segment. */
    struct rs_frame_section eh_frame, eh_frame_hdr;
    /*
     * Gives .debug_frame, uncompressed. It is called at most once, by the first search that .eh_frame cannot answer,
     * since it may have to find and unpack a debug file. May be NULL.
     */
    struct rs_frame_section (*load_debug_frame)(void *context);
    void *context;
    struct rs_go_table *go; /* Go's own table, or NULL; rs_frame_table_new() takes it over */
    bool is_32_bit;
    bool swap; /* the file is in the other byte order */
};

/* An FDE together with its common information entry (CIE). The bytes are the section's. */
struct rs_fde {
    uint64_t start, end;
    const uint8_t *initial_instructions, *instructions;
    size_t initial_size, size;
    uint64_t code_alignment;
    int64_t data_alignment;
    uint64_t return_register;
    bool is_signal_frame;
    bool in_debug_frame;
    bool swap;
};

struct rs_frame_table;

/* NULL when out of memory. */
struct rs_frame_table *rs_frame_table_new(const struct rs_frame_sections *sections);
void rs_frame_table_free(struct rs_frame_table *table);

/* Borrowed. NULL when there is none, or `table` is NULL. */
struct rs_go_table *rs_frame_table_go(const struct rs_frame_table *table);

/* False when no sound entry covers `address`, or when `table` is NULL. */
bool rs_frame_table_find(struct rs_frame_table *table, uint64_t address, struct rs_fde *fde);

/* Where .eh_frame starts according to .eh_frame_hdr, for a file with no section headers. False if it does not say. */
bool rs_frame_header_target(const struct rs_frame_sections *sections, uint64_t *eh_frame_address);

#endif
