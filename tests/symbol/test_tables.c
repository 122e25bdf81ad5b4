/* SPDX-License-Identifier: MIT */
/* Symbol tables, range look-ups and demangling. */
#include "base/buffer.h"
#include "support/unit.h"
#include "symbol/ranges.h"
#include "symbol/symbolizer.h"
#include "symbol/table.h"

#define FUNCTION (RS_RANK_SIZED | RS_RANK_TYPED)

static struct rs_symbol_table table_of(const struct rs_table_symbol *symbols, size_t count)
{
    struct rs_symbol_table table = {0};
    for (size_t i = 0; i < count; i++)
        assert_true(rs_symbol_table_add(&table, symbols[i]));
    assert_true(rs_symbol_table_finish(&table));
    return table;
}

static const char *name_at(struct rs_symbol_table *table, uint64_t address)
{
    const struct rs_table_symbol *symbol = rs_symbol_table_find(table, address);
    return symbol ? symbol->name : "";
}

TEST(aliases_are_chosen_as_perf_does)
{
    const struct rs_table_symbol symbols[] = {
        {0x500, 16, "short", .rank = FUNCTION | RS_RANK_GLOBAL},
        {0x500, 16, "longer", .rank = FUNCTION | RS_RANK_GLOBAL},
        {0x100, 16, "weak", .rank = FUNCTION | RS_RANK_WEAK},
        {0x100, 16, "__local", .rank = FUNCTION | RS_RANK_LOCAL},
        {0x200, 16, "__global", .rank = FUNCTION | RS_RANK_GLOBAL},
        {0x200, 16, "local", .rank = FUNCTION | RS_RANK_LOCAL},
        {0x300, 16, "__libc_malloc", .rank = FUNCTION | RS_RANK_GLOBAL},
        {0x300, 16, "malloc", .rank = FUNCTION | RS_RANK_GLOBAL},
        {0x400, 16, "__sized", .rank = FUNCTION | RS_RANK_WEAK},
        {0x400, 0x100, "label", .rank = RS_RANK_GLOBAL},
    };
    struct rs_symbol_table table = table_of(symbols, RS_COUNT_OF(symbols));
    assert_string_equal(name_at(&table, 0x100), "__local");
    assert_string_equal(name_at(&table, 0x20f), "__global");
    assert_string_equal(name_at(&table, 0x308), "malloc");
    assert_string_equal(name_at(&table, 0x400), "__sized");
    assert_string_equal(name_at(&table, 0x410), "");
    assert_string_equal(name_at(&table, 0x500), "longer");
    rs_symbol_table_free(&table);
}

TEST(symbols_nest_and_gaps_have_no_name)
{
    const struct rs_table_symbol symbols[] = {
        {0x1000, 0x100, "outer", .rank = FUNCTION}, {0x1010, 0x10, "inner", .rank = FUNCTION},
        {0x1080, 0x1000, "label_inside"},           {0x2000, 0x1000, "assembly"},
        {0x2040, 8, "next", .rank = FUNCTION},      {UINT64_MAX - 4, 100, "last", .rank = FUNCTION},
    };
    struct rs_symbol_table table = table_of(symbols, RS_COUNT_OF(symbols));
    assert_string_equal(name_at(&table, 0xfff), "");
    assert_string_equal(name_at(&table, 0x101f), "inner");
    assert_string_equal(name_at(&table, 0x1020), "outer");
    assert_string_equal(name_at(&table, 0x1090), "outer");
    assert_string_equal(name_at(&table, 0x1100), "");
    assert_string_equal(name_at(&table, 0x203f), "assembly");
    assert_string_equal(name_at(&table, 0x2048), "");
    assert_string_equal(name_at(&table, UINT64_MAX - 1), "last");
    rs_symbol_table_free(&table);
}

TEST(ranges_agree_with_a_plain_search)
{
    struct rs_ranges ranges = {0};
    uint64_t seed = 1;
    for (size_t id = 0; id < 600; id++) {
        uint64_t start = next_random(&seed) >> (id % 8 ? 48 : 0);
        assert_true(rs_ranges_add(&ranges, start, next_random(&seed) >> next_random(&seed) % 64 | 1, id));
    }
    for (size_t i = 0; i < ranges.all.count * 3; i++) {
        const struct rs_range *near = &ranges.all.items[i / 3];
        uint64_t address = (uint64_t[]){near->start, near->start + near->size - 1, near->start + near->size}[i % 3];
        uint64_t expected = 0, found = 0;
        for (const struct rs_range *range = ranges.all.items; range < ranges.all.items + ranges.all.count; range++)
            expected += address >= range->start && address - range->start < range->size ? rs_hash_u64(range->id) : 0;
        struct rs_range_search search = rs_ranges_search(&ranges, address);
        for (const struct rs_range *range; (range = rs_ranges_next(&ranges, &search));)
            found += rs_hash_u64(range->id);
        assert_int_equal(found, expected);
    }
    rs_ranges_free(&ranges);
}

TEST(names_are_demangled_without_parameters)
{
    static const char *const pairs[][2] = {
        {"_ZN5outer5inner3runEiPKc", "outer::inner::run"},
        {"_Z3maxIiET_S0_S0_.isra.0", "max<int>"},
        {"_Znwm@plt", "operator new@plt"},
        {"_ZNSs4swapERSs@@GLIBCXX_3.4", "std::string::swap@@GLIBCXX_3.4"},
        {"_ZN4core3ptr13drop_in_place17h1a2b3c4d5e6f7a8bE", "core::ptr::drop_in_place"},
        {"_ZN3app4main28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE.llvm.42", "app::main::{{closure}}"},
        {"_RNvNtCs1234_7mycrate6module3run", "mycrate::module::run"},
        {"_RINvCs1234_7mycrate3sumlEB2_.llvm.7", "mycrate::sum::<i32>"},
        {"_ZN1a13gr$uf6$$udf$e17h0123456789abcdefE", "a::gr\u00f6\u00dfe"},
        {"_ZN37_$LT$a..$u65e5$..$u20000$$u0$$u7$$GT$1f17h0123456789abcdefE", "<a::\u65e5::\U00020000$u0$$u7$>::f"},
        {"_RNvC1au9gre_6ka8i", "a::gr\u00f6\u00dfe"},
    };
    for (size_t i = 0; i < RS_COUNT_OF(pairs); i++) {
        char *name = rs_demangle(pairs[i][0]);
        assert_non_null(name);
        assert_string_equal(name, pairs[i][1]);
        free(name);
    }
    assert_null(rs_demangle("main"));
    assert_null(rs_demangle("_Z"));
    assert_null(rs_demangle("_Return"));
}

TEST(long_names_work_and_endless_ones_are_refused)
{
    struct rs_buffer mangled = {0};
    rs_buffer_text(&mangled, "_ZN");
    for (int i = 0; i < 200; i++)
        rs_buffer_text(&mangled, "9namespace");
    rs_buffer_text(&mangled, "1fEv");
    char *name = rs_demangle(rs_buffer_string(&mangled));
    assert_non_null(name);
    assert_int_equal(strlen(name), 200 * strlen("namespace::") + 1);
    free(name);

    /* Each argument is a pair of the one before. */
    mangled.size = 0;
    rs_buffer_text(&mangled, "_Z1fI1PIiiE");
    for (const char *digit = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
        rs_buffer_printf(&mangled, "S0_IS%c_S%c_E", *digit, *digit);
    rs_buffer_text(&mangled, "Evv");
    assert_null(rs_demangle(rs_buffer_string(&mangled)));
    rs_buffer_free(&mangled);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aliases_are_chosen_as_perf_does),
        cmocka_unit_test(symbols_nest_and_gaps_have_no_name),
        cmocka_unit_test(ranges_agree_with_a_plain_search),
        cmocka_unit_test(names_are_demangled_without_parameters),
        cmocka_unit_test(long_names_work_and_endless_ones_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
