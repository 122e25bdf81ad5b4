/* SPDX-License-Identifier: MIT */
/* A CPU list that parses must print as text that parses to the same set. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <ringside/targets.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static char printed[6 * (RS_MAX_CPU + 1)];
    char *text = strndup((const char *)data, size);
    struct rs_cpus *cpus = text ? rs_cpus_parse(text, &(struct rs_error){0}) : NULL;
    rs_cpus_format(cpus, printed, sizeof printed);
    struct rs_cpus *again = rs_cpus_parse(printed, NULL);
    if (!rs_cpus_equal(cpus, again))
        abort();
    rs_cpus_unref(cpus);
    rs_cpus_unref(again);
    free(text);
    return 0;
}
