/* SPDX-License-Identifier: MIT */
/* V8's frames in a made-up heap, which can change at just the moments that a real one seldom does. */
#include "runtime/v8/image.h"
#include "support/unit.h"

#define SMALL(number) ((uint64_t)(number) << 32)
#define WORDS(...) (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__})
#define OBJECT(type, ...) object(type, WORDS(__VA_ARGS__))
#define BYTES(...) byte_array((const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))
#define STACK (IMAGE_BASE + 64)
#define ONE_BYTE 8

/* push %rbp; mov %rsp, %rbp; call; jo EXIT; call; mov %rbp, %rsp; pop %rbp; ret; and two exits. */
static const uint8_t instructions[] = {0x55, 0x48, 0x89, 0xe5, 0xe8, 0,    0,    0,    0,    0x70,
                                       10,   0xe8, 0,    0,    0,    0,    0x48, 0x89, 0xec, 0x5d,
                                       0xc3, 0x41, 0xff, 0x55, 0xd0, 0x41, 0xff, 0x55, 0xd8};
enum {
    FIRST_RETURN = 9,
    SECOND_RETURN = 16,
    LAST_INSTRUCTION = 20,
    FIRST_EXIT = 21,
    SECOND_EXIT = 25
};

static struct {
    uint8_t bytes[8192];
    size_t used;
    uint64_t maps[256], script;
    struct image image;
} made;

static void put(uint64_t address, const void *bytes, size_t size)
{
    assert_true(address - IMAGE_BASE + size <= sizeof made.bytes);
    memcpy(made.bytes + (address - IMAGE_BASE), bytes, size);
}

static uint64_t append(const void *bytes, size_t size)
{
    uint64_t address = IMAGE_BASE + made.used;
    put(address, bytes, size);
    made.used += (size + 7) / 8 * 8;
    return address;
}

static uint64_t map_of(unsigned type)
{
    if (!made.maps[type])
        made.maps[type] = append(WORDS(made.maps[TYPE_MAP], SMALL(type))) + 1;
    return made.maps[type];
}

static uint64_t object(unsigned type, const uint64_t *fields, size_t size)
{
    uint64_t address = append(WORDS(map_of(type)));
    append(fields, size);
    return address + 1;
}

static uint64_t byte_array(const void *bytes, size_t size)
{
    uint64_t array = OBJECT(TYPE_BYTE_ARRAY, SMALL(size));
    append(bytes, size);
    return array;
}

static uint64_t string(const char *text)
{
    uint64_t address = OBJECT(ONE_BYTE, SMALL(strlen(text)));
    append(text, strlen(text));
    return address;
}

/* It covers the whole script, whose line N begins at 10 * (N - 1). `start` tells functions apart. */
static uint64_t function(uint64_t name, int start)
{
    uint64_t scope = OBJECT(TYPE_SCOPE_INFO, SMALL(1 << 12 | 2), 0, 0, name, 0, SMALL(start), SMALL(40));
    return OBJECT(TYPE_SHARED, 0, scope, 0, made.script, 0, 0);
}

/* The script stands in for the context, here and in frames. */
static uint64_t closure(uint64_t shared)
{
    return OBJECT(TYPE_CLOSURE, 0, 0, 0, shared, made.script);
}

/* Gives the start of the instructions, which is `reused` unless that is 0. */
static uint64_t code(int kind, uint64_t data, uint64_t positions, uint64_t relocations, uint64_t reused)
{
    uint64_t map = map_of(TYPE_STREAM),
             owner = OBJECT(TYPE_CODE, data, positions, 0, 0, 0, SMALL(sizeof instructions) | kind);
    made.used = (made.used + 31) / 32 * 32;
    uint64_t header = reused ? reused - 32 : IMAGE_BASE + made.used;
    made.used += 96;
    put(header, WORDS(map, owner, relocations, 0));
    put(header + 32, instructions, sizeof instructions);
    /* Maglev's safepoints: the second call has the second exit. */
    const uint8_t safepoints[] = {1, 0, 0, 0, 0x91, [16] = SECOND_RETURN, 2, SECOND_EXIT + 1, 0};
    put(header + 32 + sizeof instructions, safepoints, sizeof safepoints);
    put(owner - 1 + 32, WORDS(header + 1));
    return header + 32;
}

/* `outer` is on line 1 until its first call has returned. The rest is line 3 of `inner`, inlined on line 2. */
static uint64_t optimized(int kind, uint64_t outer, uint64_t inner, uint64_t reused)
{
    uint64_t literals = OBJECT(TYPE_ARRAY, SMALL(1), inner), inlinings = byte_array(WORDS((12 + 1) << 1, 0));
    uint64_t data = OBJECT(TYPE_ARRAY, SMALL(11), 0, SMALL(1), literals, 0, 0, 0, outer, inlinings, SMALL(FIRST_EXIT),
                           SMALL(1), SMALL(1));
    uint64_t positions = kind == KIND_MAGLEV ? byte_array("", 0) : BYTES(2, 24, 18, 0xc4, 0x80, 0x80, 0x80, 0x10);
    /* Backwards. The first exit is on line 1 of `outer`, and the second on line 4 of `inner`. */
    uint64_t relocations = BYTES(0, 0, 0, 1, 0, 71, 0, 0, 67, 0, 0, 0, 0, 0, 63, 0, 0, 0, 32, 4, 59, /**/
                                 0, 0, 0, 0, 0, 71, 0, 0, 67, 255, 255, 255, 255, 0, 63, 0, 0, 0, 5, 21, 59);
    return code(kind, data, positions, relocations, reused);
}

static uint64_t simple(const char *name, int start)
{
    return function(string(name), start);
}

/* A sample at `pc`, in a frame whose caller is outside the image. */
static void sample(uint64_t pc, uint64_t frame_closure, uint64_t bytecode, uint64_t offset)
{
    put(IMAGE_BASE, WORDS(pc, STACK, STACK + 48));
    put(STACK, WORDS(0, offset, bytecode, 0, frame_closure, made.script, 0, 0));
}

/* The same, as the caller of a frame of code that has no function. */
static void sample_below(uint64_t return_address, uint64_t frame_closure, uint64_t bytecode, uint64_t offset)
{
    sample(return_address, frame_closure, bytecode, offset);
    put(IMAGE_BASE, WORDS(code(0, 0, 0, 0, 0) + FIRST_RETURN, STACK - 16, STACK - 16));
    put(STACK - 16, WORDS(STACK + 48, return_address));
}

static int set_up(void **state RS_UNUSED)
{
    memset(&made, 0, sizeof made);
    made.used = 256;
    made.maps[TYPE_MAP] = IMAGE_BASE + made.used + 1;
    append(WORDS(made.maps[TYPE_MAP], SMALL(TYPE_MAP)));
    uint64_t source = string("123456789\n12345678\r\n123456789\r123456789\n"), name = string("file:///a%20b.js?x");
    made.script = OBJECT(TYPE_SCRIPT, source, name, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    image_open(&made.image, made.bytes, sizeof made.bytes);
    return 0;
}

static int tear_down(void **state RS_UNUSED)
{
    image_close(&made.image);
    return 0;
}

#define assert_stack(sample_time, now, expected)                                                                       \
    assert_string_equal(image_unwind(&made.image, sample_time, now), expected)

TEST(test_names_in_each_kind_of_string)
{
    uint64_t wide = OBJECT(0, SMALL(4), 0xd800dfb7d8425408), external = append("outside", 7);
    uint64_t sliced = OBJECT(ONE_BYTE | 3, SMALL(4), OBJECT(ONE_BYTE | 2, SMALL(7), 0, external), SMALL(3));
    uint64_t cons = OBJECT(1, SMALL(8), OBJECT(5, SMALL(4), wide), sliced);
    sample(optimized(KIND_TURBOFAN, function(cons, 0), simple("", 1), 0) + FIRST_RETURN, 0, 0, 0);
    assert_stack(100, 110, "<anonymous> a b.js:1@/a b.js:3 合𠮷\xef\xbf\xbdside@/a b.js:2 ");
}

TEST(test_a_string_that_holds_itself)
{
    uint64_t thin = OBJECT(5, SMALL(4), 0);
    put(thin - 1 + 16, WORDS(thin));
    sample(optimized(KIND_TURBOFAN, simple("f", 0), function(thin, 1), 0) + FIRST_RETURN, 0, 0, 0);
    assert_stack(100, 110, "? f@/a b.js:2 ");
}

TEST(test_return_addresses)
{
    uint64_t start = optimized(KIND_TURBOFAN, simple("f", 0), simple("g", 1), 0);
    sample_below(start + FIRST_RETURN, 0, 0, 0);
    assert_stack(100, 110, "f@/a b.js:1 ");
    sample_below(start + SECOND_EXIT, 0, 0, 0);
    assert_stack(100, 111, "g@/a b.js:4 f@/a b.js:2 ");
}

TEST(test_code_with_no_frame_has_its_caller)
{
    uint64_t caller = optimized(KIND_TURBOFAN, simple("f", 0), simple("g", 1), 0);
    uint64_t callee = optimized(KIND_TURBOFAN, simple("h", 2), simple("i", 3), 0);
    sample(callee, 0, 0, 0);
    put(STACK, WORDS(caller + FIRST_RETURN, caller + SECOND_RETURN));
    assert_stack(100, 110, "h@/a b.js:1 f@/a b.js:1 ");
    put(IMAGE_BASE, WORDS(callee + 1));
    assert_stack(100, 111, "h@/a b.js:1 g@/a b.js:3 f@/a b.js:2 ");
    put(IMAGE_BASE, WORDS(callee + LAST_INSTRUCTION));
    assert_stack(100, 112, "i@/a b.js:3 h@/a b.js:2 f@/a b.js:1 ");
    /* With a frame, those are old words in its slots. */
    put(IMAGE_BASE, WORDS(callee + 4));
    assert_stack(100, 113, "h@/a b.js:1 ");
}

TEST(test_maglev_is_placed_by_its_exits)
{
    uint64_t start = optimized(KIND_MAGLEV, simple("f", 0), simple("g", 1), 0);
    sample(start + FIRST_RETURN, 0, 0, 0);
    assert_stack(100, 110, "f@/a b.js:1 ");
    sample_below(start + SECOND_RETURN, 0, 0, 0);
    assert_stack(100, 111, "g@/a b.js:4 f@/a b.js:2 ");
    /* Between an exit of `f` and one of `g`, it may be in either. */
    sample(start + FIRST_RETURN + 2, 0, 0, 0);
    assert_stack(100, 112, "f@/a b.js:2 ");
}

/* Two instructions, on lines 2 and 3. */
static uint64_t bytecode_of(uint64_t shared)
{
    uint64_t positions = BYTES(2, 52, 4, 40),
             bytecode = OBJECT(TYPE_BYTECODE, SMALL(4), 0, positions, 0, 0, 0, 0, 0x90009);
    put(shared - 1 + 8, WORDS(bytecode));
    return bytecode;
}

TEST(test_bytecode_whose_closure_has_moved)
{
    uint64_t shared = simple("f", 0), bytecode = bytecode_of(shared), entry = code(0, 0, 0, 0, 0);
    uint64_t old = closure(0), stranger = closure(simple("g", 1));
    put(old - 1, WORDS(closure(shared) - 1));
    sample_below(entry + FIRST_RETURN, old, bytecode, SMALL(63 + 2));
    assert_stack(100, 110, "f@/a b.js:3 ");
    /* Once it is known, it needs no closure. Other bytecode does. */
    sample_below(entry + FIRST_RETURN, stranger, bytecode, SMALL(63));
    assert_stack(120, 130, "f@/a b.js:2 ");
    shared = simple("h", 2);
    sample_below(entry + FIRST_RETURN, stranger, bytecode_of(shared), SMALL(63));
    assert_stack(140, 150, "? ");
    uint64_t list = OBJECT(TYPE_ARRAY, SMALL(2), 0, shared | 2);
    put(made.script - 1 + 88, WORDS(list));
    sample_below(entry + FIRST_RETURN, 0, bytecode_of(shared), SMALL(63));
    assert_stack(160, 170, "h@/a b.js:2 ");
}

TEST(test_baseline_code_by_its_feedback)
{
    uint64_t shared = simple("f", 0), bytecode = bytecode_of(shared);
    uint64_t start = code(KIND_BASELINE, bytecode, BYTES(9, 2, 10), 0, 0);
    sample(start + 11, string("once a closure"), bytecode, OBJECT(TYPE_FEEDBACK_VECTOR, 0, 0, shared));
    assert_stack(100, 110, "f@/a b.js:3 ");
}

TEST(test_code_that_is_replaced_before_it_is_read)
{
    uint64_t first = simple("first", 0), second = simple("second", 1), start = optimized(KIND_TURBOFAN, first, 0, 0);
    sample(start + 4, closure(first), 0, 0);
    assert_stack(100, 110, "first@/a b.js:1 ");
    optimized(KIND_TURBOFAN, second, 0, start);
    assert_stack(105, 130, "first@/a b.js:1 ");
    assert_stack(115, 131, "? ");
    sample(start + 4, 0, 0, 0);
    assert_stack(120, 130, "? ");
    sample(start + 4, closure(second), 0, 0);
    assert_stack(125, 135, "second@/a b.js:1 ");
    sample(start + 4, 0, 0, 0);
    assert_stack(140, 150, "second@/a b.js:1 ");
}

TEST(test_a_late_reading_needs_the_closure)
{
    uint64_t shared = simple("f", 0), start = optimized(KIND_TURBOFAN, shared, 0, 0);
    sample(start + 4, 0, 0, 0);
    assert_stack(100, 9000, "? ");
    /* One that was made later, in the place of the frame's, has another context. */
    sample(start + 4, OBJECT(TYPE_CLOSURE, 0, 0, 0, shared, shared), 0, 0);
    assert_stack(100, 9001, "? ");
    sample(start + 4, closure(shared), 0, 0);
    assert_stack(101, 9002, "f@/a b.js:1 ");
}

TEST(test_a_return_address_that_follows_no_call)
{
    sample_below(optimized(KIND_TURBOFAN, simple("f", 0), simple("g", 1), 0) + FIRST_RETURN + 2, 0, 0, 0);
    assert_stack(100, 110, "? ");
}

TEST(test_new_code_that_overlaps_recent_code)
{
    uint64_t old = optimized(KIND_TURBOFAN, simple("old", 0), 0, 0), later = optimized(KIND_TURBOFAN, 0, 0, 0);
    /* It is made to reach over the other. */
    uint64_t owner;
    memcpy(&owner, made.bytes + (old - 24 - IMAGE_BASE), sizeof owner);
    put(owner - 1 + 48, WORDS(SMALL(later + 8 - old) | KIND_TURBOFAN));
    sample(old + 4, 0, 0, 0);
    assert_stack(100, 110, "old@/a b.js:1 ");
    sample(optimized(KIND_TURBOFAN, simple("new", 1), 0, later) + SECOND_RETURN, 0, 0, 0);
    assert_stack(115, 130, "? ");
}

TEST(test_a_process_that_has_ended)
{
    sample(optimized(KIND_TURBOFAN, simple("f", 0), 0, 0) + 4, 0, 0, 0);
    assert_stack(100, 110, "f@/a b.js:1 ");
    made.image.size = 256;
    assert_stack(120, 130, "f@/a b.js:1 ");
}

int main(void)
{
#define IN_IMAGE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        IN_IMAGE(test_names_in_each_kind_of_string),
        IN_IMAGE(test_a_string_that_holds_itself),
        IN_IMAGE(test_return_addresses),
        IN_IMAGE(test_code_with_no_frame_has_its_caller),
        IN_IMAGE(test_maglev_is_placed_by_its_exits),
        IN_IMAGE(test_bytecode_whose_closure_has_moved),
        IN_IMAGE(test_baseline_code_by_its_feedback),
        IN_IMAGE(test_code_that_is_replaced_before_it_is_read),
        IN_IMAGE(test_a_late_reading_needs_the_closure),
        IN_IMAGE(test_a_return_address_that_follows_no_call),
        IN_IMAGE(test_new_code_that_overlaps_recent_code),
        IN_IMAGE(test_a_process_that_has_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
