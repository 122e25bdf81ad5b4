/* SPDX-License-Identifier: MIT */
/* Any bytes as the LOCKS section, and as the QUOTA section. */
#include "latency/lock_names.h"
#include "latency/throttling.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rs_header header = {0};
    rs_lock_names names = {0};
    rs_throttlings readings = {0};
    if (size && (rs_header_set_section(&header, "LOCKS", 1, data, size, NULL) < 0 ||
                 rs_header_set_section(&header, "QUOTA", 1, data, size, NULL) < 0 ||
                 !rs_lock_names_read(&header, &names) || !rs_throttlings_read(&header, &readings)))
        abort();
    for (size_t i = 0; i < names.count; i++) {
        const struct rs_lock_name *name = &names.items[i];
        if (rs_lock_names_find(&names, name->pid, name->address) != (*name->variable ? name : NULL))
            abort();
    }
    for (size_t i = 1; i < readings.count; i++)
        if (readings.items[i].from < readings.items[i - 1].until || readings.items[i].until <= readings.items[i].from)
            abort();
    rs_vector_free(&names);
    rs_vector_free(&readings);
    rs_header_free(&header);
    return 0;
}
