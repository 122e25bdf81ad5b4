/* SPDX-License-Identifier: MIT */
#include "process/space.h"
#include "object/object.h"
#include "support/unit.h"

enum {
    ADDRESSES = 400,
    VERSIONS = 600
};

struct version {
    const struct rs_space *space;
    uint64_t offsets[ADDRESSES]; /* 0 where nothing is mapped */
};

TEST(every_version_stays_as_it_was_made)
{
    static struct version versions[VERSIONS];
    struct rs_object object;
    uint64_t seed = 7;
    for (size_t i = 1; i < VERSIONS; i++) {
        uint64_t start = next_random(&seed) % ADDRESSES, length = next_random(&seed) % (i % 50 ? 6 : 200);
        struct rs_mapping mapping = {start, RS_MIN(start + length, ADDRESSES), i * 1000, i % 7 ? &object : NULL};
        versions[i] = versions[i - 1];
        rs_space_hold(versions[i].space);
        assert_true(rs_space_map(&versions[i].space, &mapping, i));
        for (uint64_t address = mapping.start; address < mapping.end; address++)
            versions[i].offsets[address] = mapping.object ? rs_mapping_offset(&mapping, address) : 0;
    }
    for (size_t i = 0; i < VERSIONS; i++) {
        for (uint64_t address = 0; address < ADDRESSES; address++) {
            const struct rs_mapping *found = rs_space_find(versions[i].space, address);
            assert_int_equal(found ? rs_mapping_offset(found, address) : 0, versions[i].offsets[address]);
        }
        rs_space_release(versions[i].space);
    }
}

/* An unbalanced tree would take minutes here, and overflow the stack. */
TEST(many_ascending_mappings_are_visited_in_order)
{
    const uint64_t count = 50000;
    struct rs_object object;
    const struct rs_space *space = NULL;
    for (uint64_t i = 0; i < count; i++)
        assert_true(rs_space_map(&space, &(struct rs_mapping){2 * i, 2 * i + 1, 0, &object}, i + 1));
    uint64_t visited = 0;
    for (const struct rs_mapping *at = rs_space_next(space, 0); at; at = rs_space_next(space, at->end))
        assert_int_equal(at->start, 2 * visited++);
    assert_int_equal(visited, count);
    rs_space_release(space);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_version_stays_as_it_was_made),
        cmocka_unit_test(many_ascending_mappings_are_visited_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
