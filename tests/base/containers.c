/* SPDX-License-Identifier: MIT */
#include "base/map.h"
#include "base/string_table.h"
#include "support/unit.h"

TEST(vector_keeps_its_items_when_it_cannot_grow)
{
    RS_VECTOR(int) numbers = {0};
    for (int i = 0; i < 1000; i++)
        assert_true(rs_vector_push(&numbers, i));
    assert_false(rs_vector_reserve(&numbers, SIZE_MAX / 2));
    assert_false(rs_vector_reserve(&numbers, SIZE_MAX));
    assert_int_equal(numbers.count, 1000);
    assert_int_equal(numbers.items[999], 999);
    rs_vector_free(&numbers);
}

TEST(map_agrees_with_an_array_through_random_changes)
{
    enum {
        KEYS = 500
    };
    uint64_t expected[KEYS] = {0}, seed = 1;
    struct rs_map map = {0};
    for (uint64_t step = 1; step < 100000; step++) {
        uint64_t key = next_random(&seed) % KEYS;
        struct rs_map_entry *entry = rs_map_find(&map, key << 32);
        assert_int_equal(entry ? entry->value : 0, expected[key]);
        expected[key] = next_random(&seed) % 2 ? step : 0;
        if (!expected[key]) {
            rs_map_remove(&map, key << 32);
            continue;
        }
        entry = rs_map_insert(&map, key << 32);
        assert_non_null(entry);
        entry->value = step;
    }
    size_t visited = 0;
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&map, entry)); visited++)
        assert_int_equal(entry->value, expected[entry->key >> 32]);
    assert_int_equal(visited, map.count);
    rs_map_free(&map);
}

TEST(string_table_gives_equal_text_one_id)
{
    struct rs_string_table table = {0};
    char text[32];
    for (int round = 0; round < 2; round++)
        for (int i = 0; i < 5000; i++)
            assert_int_equal(rs_string_table_id(&table, text, snprintf(text, sizeof text, "a long name %d", i)), i);
    assert_int_equal(rs_string_table_find(&table, "a long name 123", 14), 12);
    assert_int_equal(rs_string_table_find(&table, "a long", 6), RS_NONE);
    assert_true(rs_string_table_intern(&table, "a long name 7") == table.strings.items[7]);
    rs_string_table_free(&table);
}

TEST(arena_allocations_stay_in_place)
{
    struct rs_arena arena = {0};
    const char *first = rs_arena_string(&arena, "abcdef", 3);
    for (size_t size = 1; size < 4 * RS_MIB; size *= 3) {
        char *memory = rs_arena_alloc(&arena, size);
        assert_non_null(memory);
        assert_int_equal((uintptr_t)memory % 8, 0);
        memset(memory, 'x', size);
    }
    assert_string_equal(first, "abc");
    assert_null(rs_arena_alloc(&arena, SIZE_MAX));
    rs_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vector_keeps_its_items_when_it_cannot_grow),
        cmocka_unit_test(map_agrees_with_an_array_through_random_changes),
        cmocka_unit_test(string_table_gives_equal_text_one_id),
        cmocka_unit_test(arena_allocations_stay_in_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
