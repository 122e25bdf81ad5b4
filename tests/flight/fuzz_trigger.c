/* SPDX-License-Identifier: MIT */
#include <stdlib.h>
#include <string.h>

#include "flight/trigger.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rs_trigger trigger;
    struct rs_error error = {0};
    char *text = strndup(size ? (const char *)data : "", size);
    if (text && (rs_trigger_parse(text, &trigger, &error) < 0 ? !*error.message : trigger.kind > RS_TRIGGER_EVENT))
        __builtin_trap();
    if (text && rs_trigger_parse_calls(text, &trigger, &error) == 0 && !*trigger.subject)
        __builtin_trap();
    free(text);
    return 0;
}
