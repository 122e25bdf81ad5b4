/* SPDX-License-Identifier: MIT */
/* Fails each allocation and system call in turn: the parser never gives other events than it should. */
#include "base/error.h"
#include "machines.h"
#include "support/faults.h"
#include "support/unit.h"

enum {
    DESCRIPTION_SIZE = 4096
};

struct scenario {
    enum machine machine;
    const char *text;
    char expected[DESCRIPTION_SIZE];
};

static void describe(const struct rs_event_parser *parser, char text[DESCRIPTION_SIZE])
{
    const struct rs_event_spec *spec;
    for (size_t i = 0, used = 0; used < DESCRIPTION_SIZE && (spec = rs_event_parser_at(parser, i)); i++)
        used += (size_t)snprintf(text + used, DESCRIPTION_SIZE - used, "%s %u %llx %zu %s %g %s %s\n", spec->name,
                                 spec->attr->type, spec->attr->config, spec->leader, spec->unit, spec->scale,
                                 spec->cpus ? spec->cpus : "", spec->filter ? spec->filter : "");
}

static int parse(void *context, struct rs_error *error)
{
    struct scenario *scenario = context;
    struct rs_event_parser *parser = machine_parser(scenario->machine);
    if (!parser)
        return rs_fail_memory(error);
    int result = rs_event_parser_parse(parser, scenario->text, error);
    /* A fault is never taken for a mistake in the text, and leaves the parser fit for use. */
    if (result == -ENOENT || result == -EINVAL)
        fail_msg("%s", error->message);
    if (result < 0)
        assert_true(rs_event_parser_parse(parser, scenario->text, NULL) > 0);

    char actual[DESCRIPTION_SIZE] = "";
    describe(parser, actual);
    if (!*scenario->expected)
        memcpy(scenario->expected, actual, sizeof actual);
    assert_string_equal(actual, scenario->expected);
    rs_event_parser_free(parser);
    return RS_MIN(result, 0);
}

TEST(each_failure_is_reported_and_the_parser_still_works)
{
    struct scenario server = {SERVER,
                              "g{cycles/name=c,cpu=1/,mem-loads}:u,energy-pkg,*imc*/reads/,probe:up,kretprobe:f,"
                              "sched:sched_wak*/filter=pid==1/,uprobe:/:main,lsd.uops,arm_spe/filter=x/"};
    struct scenario hybrid = {HYBRID, "{cycles,mem-stores},lsd.uops"};
    assert_true(sweep_faults(parse, &server) > 100);
    assert_true(sweep_faults(parse, &hybrid) > 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_failure_is_reported_and_the_parser_still_works)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
