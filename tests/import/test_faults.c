/* SPDX-License-Identifier: MIT */
/* With any one call failing, reading folded stacks or pprof either fails or gives the whole. */
#include <unistd.h>

#include <ringside/profile.h>

#include "support/faults.h"
#include "support/loaded.h"
#include "support/unit.h"

static const char stacks[] = "app;_start;main;parse 1.5\r\n# a comment\napp;_start;main;a\\x3bb 2\nother;_start;wait 4";

static int load(void *path, struct rs_error *error)
{
    struct rs_profile_options options = {.size = sizeof options, .format = "html", .ignore = "^wait$"};
    struct rs_profile *profile = rs_profile_load(path, &options, error);
    if (!profile)
        return -error->code;
    const struct rs_event_total *event = rs_profile_event(profile, 0);
    for (size_t i = 1; !event->is_chosen; i++)
        event = rs_profile_event(profile, i);
    assert_int_equal(event->samples, 4);
    assert_int_equal(event->period, 35);
    rs_profile_close(profile);
    return 0;
}

TEST(both_formats_survive_each_failure)
{
    struct memory_file folded = memory_file_of(stacks, sizeof stacks - 1), pprof = memory_file_of("", 0);
    assert_true(sweep_faults(load, folded.path) > 20);

    struct rs_error error;
    struct rs_profile_options options = {.size = sizeof options, .format = "pprof"};
    struct rs_profile *profile = rs_profile_load(folded.path, &options, &error);
    assert_non_null(profile);
    assert_ok(rs_profile_export_fd(profile, pprof.fd, NULL, &error), error);
    rs_profile_close(profile);
    assert_true(sweep_faults(load, pprof.path) > 20);
    close(folded.fd);
    close(pprof.fd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(both_formats_survive_each_failure)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
