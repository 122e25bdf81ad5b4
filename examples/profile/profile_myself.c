/* SPDX-License-Identifier: MIT */
/* Profiles itself, prints the ten hottest functions, and writes a flame graph. */
#include <err.h>
#include <stdio.h>

#include <ringside/profile.h>
#include <ringside/profiler.h>

int main(void)
{
    struct rs_error error;
    struct rs_profiler *profiler = rs_profiler_start("myself.data", NULL, &error);
    if (!profiler)
        errx(77, "%s", error.message);
    for (int i = 0; i < 500000; i++)
        snprintf(NULL, 0, "%g", i / 7.0);

    struct rs_profile *self = rs_profiler_stop(profiler, &error) ? NULL : rs_profile_load("myself.data", NULL, &error);
    int count = self ? rs_profile_list_rows(self, NULL, "sym", 0, &error) : -1;
    for (int i = 0; i < count && i < 10; i++)
        printf("%5.1f%%  %s\n", 100 * rs_profile_row(self, i)->self_share, rs_profile_row(self, i)->keys[0]);
    if (count < 0 || rs_profile_export(self, "myself.svg", NULL, &error) < 0)
        errx(1, "%s", error.message);
    rs_profile_close(self);
}
