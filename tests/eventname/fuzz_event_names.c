/* SPDX-License-Identifier: MIT */
/* Any text either fails with a message and adds nothing, or gives well-formed groups. */
#include <stdlib.h>
#include <string.h>

#include "machines.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void check_events(const struct rs_event_parser *parser, size_t first)
{
    const struct rs_event_spec *spec;
    for (size_t i = first; (spec = rs_event_parser_at(parser, i)); i++) {
        char name[16];
        require(spec->leader <= i && i < spec->leader + spec->group_size);
        require(spec->leader + spec->group_size <= rs_event_parser_count(parser));
        require(rs_event_parser_at(parser, spec->leader)->group_size == spec->group_size);
        require(strlen(spec->name) > 0 && spec->scale > 0 && spec->attr->size >= sizeof *spec->attr);
        require(!spec->probe || spec->attr->config1 == (uintptr_t)spec->probe);
        require(rs_event_attr_name(spec->attr, name, sizeof name) > 0);
    }
}

/* Reading sysfs takes far longer than parsing, so a parser serves many inputs. */
static struct rs_event_parser *parser_for(enum machine machine)
{
    static struct rs_event_parser *parsers[MACHINE_COUNT];
    static unsigned uses[MACHINE_COUNT];
    if (uses[machine]++ % 256 == 0) {
        rs_event_parser_free(parsers[machine]);
        parsers[machine] = machine_parser(machine);
    }
    return parsers[machine];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct rs_event_parser *parser = parser_for(size % 2 ? SERVER : HYBRID);
    require(text && parser);
    struct rs_error error = {0};
    size_t first = rs_event_parser_count(parser);
    int result = rs_event_parser_parse(parser, text, &error);
    free(text);
    require(result > 0 ? error.code == 0 : result < 0 && result == -error.code && *error.message);
    require(rs_event_parser_count(parser) == first + (size_t)(result > 0 ? result : 0));
    if (result > 0)
        rs_event_parser_filter(parser, "pid == 1", NULL);
    check_events(parser, first);
    return 0;
}
