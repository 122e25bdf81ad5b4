/* SPDX-License-Identifier: MIT */
#include "symbol/dwarf/dwarf.h"

struct rs_dwarf {
    int unused;
};
struct rs_dwarf *rs_dwarf_new(struct rs_elf *elf RS_UNUSED)
{
    return calloc(1, sizeof(struct rs_dwarf));
}
void rs_dwarf_free(struct rs_dwarf *dwarf)
{
    free(dwarf);
}
void rs_dwarf_describe(struct rs_dwarf *dwarf RS_UNUSED, const struct rs_search *search RS_UNUSED,
                       uint64_t address RS_UNUSED, struct rs_answer *answer RS_UNUSED)
{
}
const char *rs_dwarf_problem(const struct rs_dwarf *dwarf RS_UNUSED)
{
    return "DWARF is not read yet";
}
