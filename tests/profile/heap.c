/* SPDX-License-Identifier: MIT */
/* What a real program cannot be made to do on demand: races, lost frees and exact peaks. */
#include "profile/heap/ledger.h"
#include "support/unit.h"

static void allocate(struct rs_heap_ledger *ledger, uint32_t pid, struct rs_heap_record record)
{
    struct rs_heap_allocation allocation = {.born = ++ledger->now, record.size, record.weight};
    assert_true(rs_ledger_allocate(ledger, rs_ledger_process(ledger, pid), &record, allocation));
}

static void change(struct rs_heap_ledger *ledger, uint32_t pid, struct rs_heap_record record)
{
    ledger->now++;
    assert_true(rs_ledger_free_some(ledger, rs_ledger_process(ledger, pid), &record));
}

#define RECORD(kind, ...) ((struct rs_heap_record){RS_HEAP_##kind, .address = __VA_ARGS__})

static void a_late_free_spares_the_next_block_at_its_address(void **state RS_UNUSED)
{
    struct rs_heap_ledger ledger = {0};
    allocate(&ledger, 1, RECORD(BLOCK, 0x1000, 10, 100, .serial = 1));
    allocate(&ledger, 1, RECORD(BLOCK, 0x1000, 20, 300, .serial = 2));
    assert_int_equal(ledger.live, 300);
    change(&ledger, 1, RECORD(FREE, 0x1000, .serial = 1));
    change(&ledger, 2, RECORD(FREE, 0x1000, .serial = 9));
    assert_int_equal(ledger.live, 300);
    change(&ledger, 1, RECORD(FREE, 0x1000, .serial = 2));
    assert_int_equal(ledger.live, 0);
    rs_ledger_free(&ledger);
}

static void a_mapping_is_freed_in_proportion(void **state RS_UNUSED)
{
    struct rs_heap_ledger ledger = {0};
    allocate(&ledger, 1, RECORD(MAPPING, 0x10000, 0x8000, 800, .serial = 1));
    allocate(&ledger, 1, RECORD(MAPPING, 0x18000, 0x8000, 80, .serial = 2));
    change(&ledger, 1, RECORD(UNMAP, 0x11000, 0x2000, .serial = 2));
    assert_int_equal(ledger.live, 680);
    change(&ledger, 1, RECORD(UNMAP, 0x17000, 0x2000, .serial = 2));
    assert_int_equal(ledger.live, 570);
    change(&ledger, 1, RECORD(UNMAP, 0, UINT64_MAX, .serial = 1));
    uint64_t *weights = rs_ledger_weights(&ledger, ledger.frees.count);
    assert_int_equal(weights[0], 0);
    assert_int_equal(weights[1], 70);
    free(weights);
    rs_ledger_free(&ledger);
}

static void churn_makes_no_peak_and_takes_no_memory(void **state RS_UNUSED)
{
    struct rs_heap_ledger ledger = {0};
    for (uint64_t serial = 1; serial <= 1000; serial++) {
        allocate(&ledger, 1, RECORD(BLOCK, 0x1000, 200, serial << 19, .serial = serial));
        change(&ledger, 1, RECORD(FREE, 0x1000, .serial = serial));
    }
    assert_int_equal(ledger.peak.bytes, 200);
    assert_int_equal(ledger.allocations.count, 1);
    rs_ledger_free(&ledger);
}

static void processes_that_never_overlap_do_not_add_up(void **state RS_UNUSED)
{
    struct rs_heap_ledger ledger = {0};
    for (uint32_t pid = 1; pid <= 3; pid++) {
        allocate(&ledger, pid, RECORD(BLOCK, 0x1000, pid, 100UL * pid));
        rs_ledger_exit(&ledger, rs_ledger_process(&ledger, pid));
    }
    assert_int_equal(ledger.peak.bytes, 300);
    assert_int_equal(ledger.live, 0);
    rs_ledger_free(&ledger);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_late_free_spares_the_next_block_at_its_address),
        cmocka_unit_test(a_mapping_is_freed_in_proportion),
        cmocka_unit_test(churn_makes_no_peak_and_takes_no_memory),
        cmocka_unit_test(processes_that_never_overlap_do_not_add_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
