/* SPDX-License-Identifier: MIT */
/* Fails each allocation and each open in turn: the parser reports it, and never gives other events than it should. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

#include "base/buffer.h"
#include "machines.h"
#include "support/unit.h"

static long calls_left = -1;

static bool fails(int code)
{
    if (calls_left < 0 || calls_left-- > 0)
        return false;
    errno = code;
    return true;
}

#define WRAP(type, name, code, failure, parameters, ...)                                                               \
    type __real_##name parameters;                                                                                     \
    type __wrap_##name parameters;                                                                                     \
    type __wrap_##name parameters                                                                                      \
    {                                                                                                                  \
        return fails(code) ? (failure) : __real_##name(__VA_ARGS__);                                                   \
    }

WRAP(void *, malloc, ENOMEM, NULL, (size_t size), size)
WRAP(void *, calloc, ENOMEM, NULL, (size_t count, size_t size), count, size)
WRAP(void *, realloc, ENOMEM, NULL, (void *old, size_t size), old, size)
WRAP(DIR *, opendir, EMFILE, NULL, (const char *path), path)
WRAP(int, open64, EMFILE, -1, (const char *path, int flags, ...), path, flags)

static void describe(const struct rs_event_parser *parser, struct rs_buffer *out)
{
    const struct rs_event_spec *spec;
    for (size_t i = 0; (spec = rs_event_parser_at(parser, i)); i++)
        rs_buffer_printf(out, "%s %u %llx %zu %s %g %s %s\n", spec->name, spec->attr->type, spec->attr->config,
                         spec->leader, spec->unit, spec->scale, spec->cpus ? spec->cpus : "",
                         spec->filter ? spec->filter : "");
}

static void sweep(enum machine machine, const char *text)
{
    struct rs_error error;
    struct rs_buffer expected = {0};
    struct rs_event_parser *parser = machine_parser(machine);
    assert_ok(rs_event_parser_parse(parser, text, &error), error);
    describe(parser, &expected);
    rs_event_parser_free(parser);

    long turn = 0;
    for (bool failed = true; failed; turn++) {
        calls_left = turn;
        parser = machine_parser(machine);
        int result = parser ? rs_event_parser_parse(parser, text, &error) : -ENOMEM;
        failed = calls_left < 0;
        calls_left = -1;
        if (failed && result != -ENOMEM && result != -EMFILE)
            fail_msg("failure %ld gave %d: %s", turn, result, result < 0 ? error.message : "");
        if (!parser)
            continue;
        if (failed)
            assert_ok(rs_event_parser_parse(parser, text, &error), error);
        struct rs_buffer actual = {0};
        describe(parser, &actual);
        assert_string_equal(rs_buffer_string(&actual), rs_buffer_string(&expected));
        rs_buffer_free(&actual);
        rs_event_parser_free(parser);
    }
    assert_true(turn > 20);
    rs_buffer_free(&expected);
}

TEST(each_failure_is_reported_and_the_parser_still_works)
{
    sweep(SERVER,
          "g{cycles/name=c,cpu=1/,mem-loads}:u,energy-pkg,*imc*/reads/,sched:sched_wak*/filter=pid==1/,probe:up,"
          "kretprobe:f,uprobe:/:main,inst_retired.any,arm_spe/filter=x/");
    sweep(HYBRID, "{cycles,mem-stores},lsd.uops");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_failure_is_reported_and_the_parser_still_works)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
