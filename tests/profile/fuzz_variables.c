/* SPDX-License-Identifier: MIT */
/* Any bytes as the VARS section. What is read of them must survive being written again. */
#include "symbol/variables.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rs_header given = {0}, written = {0};
    struct rs_variables first = {0}, second = {0};
    if (size && (rs_header_set_section(&given, RS_SECTION_VARIABLES, RS_VARIABLES_VERSION, data, size, NULL) < 0 ||
                 !rs_variables_read(&first, &given) || rs_variables_write(&first, &written, NULL) < 0 ||
                 !rs_variables_read(&second, &written) || first.list.count != second.list.count))
        abort();
    for (size_t i = 0; i < first.list.count; i++) {
        const struct rs_variable *a = &first.list.items[i], *b = &second.list.items[i];
        if (strcmp(a->name, b->name) != 0 || a->distance != b->distance || a->length != b->length)
            abort();
    }
    rs_variables_seal(&first);
    rs_variables_free(&first);
    rs_variables_free(&second);
    rs_header_free(&given);
    rs_header_free(&written);
    return 0;
}
