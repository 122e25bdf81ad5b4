/* SPDX-License-Identifier: MIT */
#include "symbol/world.h"

#include <ftw.h>
#include <limits.h>
#include <unistd.h>

#include "base/file.h"

static char scratch[] = "/tmp/ringside-names-XXXXXX";

int enter_scratch(void **state RS_UNUSED)
{
    return mkdtemp(scratch) && setenv("HOME", scratch, 1) == 0 ? chdir(scratch) : -1;
}

static int remove_one(const char *path, const struct stat *status RS_UNUSED, int kind RS_UNUSED,
                      struct FTW *place RS_UNUSED)
{
    return remove(path);
}

int leave_scratch(void **state RS_UNUSED)
{
    return chdir("/") < 0 ? -1 : nftw(scratch, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

void write_file(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void write_text(const char *path, const char *text)
{
    write_file(path, text, strlen(text));
}

void copy_file(const char *from, const char *to)
{
    struct rs_buffer contents = {0};
    struct rs_error error;
    assert_ok(rs_file_load(from, SIZE_MAX / 2, &contents, &error), error);
    write_file(to, contents.data, contents.size);
    rs_buffer_free(&contents);
}

const char *absolute(const char *path)
{
    static char joined[PATH_MAX];
    snprintf(joined, sizeof joined, "%s/%s", scratch, path);
    return joined;
}

static void keep_warning(void *context, const char *message)
{
    rs_buffer_printf(context, "%s\n", message);
}

void world_open(struct world *world, struct rs_objects_options options)
{
    struct rs_error error;
    options.header = &world->header;
    options.warn = keep_warning;
    options.warn_context = &world->warnings;
    if (!(world->objects = rs_objects_new(&options, &error)) ||
        !(world->symbolizer = rs_symbolizer_new(world->objects, &error)))
        fail_msg("%s", error.message);
}

void world_close(struct world *world)
{
    rs_symbolizer_free(world->symbolizer);
    rs_objects_free(world->objects);
    rs_header_free(&world->header);
    rs_buffer_free(&world->warnings);
    *world = (struct world){0};
}

struct rs_placement world_map(struct world *world, struct rs_mapping_facts facts)
{
    struct rs_placement placement;
    struct rs_error error;
    assert_ok(rs_objects_for_mapping(world->objects, &facts, &placement, &error), error);
    return placement;
}

struct rs_placement world_map_kernel(struct world *world, const char *path, uint64_t start, uint64_t length,
                                     uint64_t offset)
{
    return world_map(world, (struct rs_mapping_facts){.pid = UINT32_MAX,
                                                      .misc = PERF_RECORD_MISC_KERNEL,
                                                      .executable = true,
                                                      .start = start,
                                                      .length = length,
                                                      .page_offset = offset,
                                                      .path = path});
}

const char *world_name(struct world *world, struct rs_placement placement, uint64_t address, uint64_t time)
{
    struct rs_symbol symbol;
    assert_non_null(placement.object);
    assert_in_range(address, placement.start, placement.end - 1);
    uint64_t offset = placement.offset + (address - placement.start);
    uint32_t epoch = rs_symbolizer_epoch(world->symbolizer, placement.object, offset, time);
    assert_int_equal(rs_symbolize(world->symbolizer, placement.object, epoch, offset, 0, &symbol), 0);
    return symbol.function.name ? symbol.function.name : "";
}

const char *world_problem(struct world *world, struct rs_placement placement)
{
    const char *problem = rs_symbolizer_problem(world->symbolizer, placement.object);
    return problem ? problem : "";
}

struct rs_mapping_facts own_mapping(uintptr_t address)
{
    static char line[PATH_MAX + 128];
    struct rs_mapping_facts facts = {.pid = (uint32_t)getpid(), .misc = PERF_RECORD_MISC_USER, .executable = true};
    FILE *maps = fopen("/proc/self/maps", "r");
    assert_non_null(maps);
    while (!facts.path && fgets(line, sizeof line, maps)) {
        char *at = line;
        line[strcspn(line, "\n")] = '\0';
        facts.start = strtoull(at, &at, 16);
        facts.length = strtoull(at + 1, &at, 16) - facts.start;
        facts.page_offset = strtoull(at + strlen(" r-xp"), &at, 16);
        facts.identity.major = (uint32_t)strtoul(at, &at, 16);
        facts.identity.minor = (uint32_t)strtoul(at + 1, &at, 16);
        facts.identity.inode = strtoull(at, &at, 10);
        if (address - facts.start < facts.length)
            facts.path = at + strspn(at, " ");
    }
    fclose(maps);
    assert_non_null(facts.path);
    return facts;
}
