/* SPDX-License-Identifier: MIT */
#include "runtime/cpython/versions.h"

#include <string.h>

#define LARGEST_OFFSET (16 * RS_MIB)

static const struct rs_cpython_layout layouts[] = {
#include "runtime/cpython/layouts.inc"
};

const struct rs_cpython_layout *rs_cpython_layout_of(unsigned minor, bool is_free_threaded)
{
    for (size_t i = 0; i < RS_COUNT_OF(layouts); i++)
        if (layouts[i].minor == minor && layouts[i].is_free_threaded == is_free_threaded)
            return &layouts[i];
    return NULL;
}

/* The offset is one of our own tables'. */
static uint64_t published_at(const uint8_t *published, size_t offset)
{
    uint64_t value;
    memcpy(&value, published + RS_MIN(offset, RS_CPYTHON_PUBLISHED_SIZE - sizeof value), sizeof value);
    return value;
}

/* Three offsets that never move within a version show that the table itself is laid out as we think. */
static bool take_published(const uint8_t *published, struct rs_cpython_layout *layout)
{
    uint64_t interpreters = published_at(published, layout->published.runtime_interpreters);
    uint64_t next = published_at(published, layout->published.interpreter_next);
    uint64_t threads = published_at(published, layout->published.interpreter_threads);
    layout->runtime_interpreters = (uint32_t)interpreters;
    layout->interpreter_next = (uint32_t)next;
    layout->interpreter_threads = (uint32_t)threads;
    return (interpreters | next | threads) < LARGEST_OFFSET &&
           published_at(published, layout->published.thread_pthread) == layout->thread_pthread &&
           published_at(published, layout->published.frame_owner) == layout->frame_owner &&
           published_at(published, layout->published.code_instructions) == layout->code_instructions;
}

static bool publishes(const struct rs_cpython_build *build)
{
    return build->minor >= 13 && build->runtime && !memcmp(build->runtime, "xdebugpy", 8);
}

bool rs_cpython_is_free_threaded(const struct rs_cpython_build *build)
{
    return publishes(build) && published_at(build->runtime, 16);
}

bool rs_cpython_find_layout(const struct rs_cpython_build *build, struct rs_cpython_layout *layout)
{
    const struct rs_cpython_layout *usual = rs_cpython_layout_of(build->minor, rs_cpython_is_free_threaded(build));
    if (build->major != 3 || !usual)
        return false;
    *layout = *usual;
    /* Before 3.13, --with-trace-refs puts two more words in every object. */
    return build->minor < 13 ? !build->traces_references : publishes(build) && take_published(build->runtime, layout);
}
