/* SPDX-License-Identifier: MIT */
#include "fuzz.h"
#include "symbol/names_read.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rs_stored_names names = {0};
    rs_stored_matches matches = {0};
    rs_code_history history = {0};
    if (rs_stored_names_read(&names, data, size, NULL) < 0)
        return 0;
    for (size_t i = 0; i < RS_MIN(names.objects.count, 16); i++) {
        const struct rs_stored_object *object = &names.objects.items[i];
        if (!rs_stored_names_match(&names, &object->object, object->id_from_mapping, &matches))
            abort();
        for (size_t entry = 0; entry < RS_MIN(object->entry_count, 64); entry++) {
            struct rs_answer answer;
            rs_answer_clear(&answer);
            if (rs_stored_names_history(&names, &matches, names.entries.items[object->first_entry + entry].offset,
                                        &history))
                rs_stored_names_describe(&names, rs_code_history_at(&history, entry), &answer);
            use_answer(&answer);
        }
    }
    rs_vector_free(&history);
    rs_vector_free(&matches);
    rs_stored_names_free(&names);
    return 0;
}
