// Right answer: each function whose name begins with "by_" allocates 32 MiB in blocks of 8 KiB, and frees them in the
// matching way. Only by_leaking keeps its own. It exits with 0 if every call behaved as it would with no sampler.
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <malloc.h>
#include <new>
#include <sys/mman.h>

// Before C++17 the header has none of these.
namespace std
{
enum class align_val_t : size_t;
}
// NOLINTBEGIN(readability-redundant-declaration, misc-new-delete-overloads)
void *operator new(size_t, std::align_val_t);
void *operator new[](size_t, std::align_val_t, const std::nothrow_t &) noexcept;
void operator delete(void *, size_t) noexcept;
void operator delete(void *, size_t, std::align_val_t) noexcept;
void operator delete[](void *, std::align_val_t) noexcept;
// NOLINTEND(readability-redundant-declaration, misc-new-delete-overloads)

#define CHECK(condition) ((condition) ? (void)0 : (void)(fprintf(stderr, "failed: %s\n", #condition), exit(1)))
#define FORM(name, allocate, release)                                                                                  \
    extern "C" __attribute__((noipa)) void by_##name()                                                                 \
    {                                                                                                                  \
        for (int i = 0; i < 4096; i++) {                                                                               \
            void *block;                                                                                               \
            kept = block = (allocate);                                                                                 \
            CHECK(block &&block != MAP_FAILED);                                                                        \
            release;                                                                                                   \
        }                                                                                                              \
    }

static constexpr size_t SIZE = 8192;
static constexpr auto WIDE = std::align_val_t(256);
static void *volatile kept;

FORM(malloc, malloc(SIZE), free(block))
FORM(calloc, calloc(64, SIZE / 64), free(block))
FORM(realloc, realloc(kept = malloc(1), SIZE), free(kept = realloc(block, 1)))
FORM(reallocarray, reallocarray(kept = malloc(1), 2, SIZE / 2), free(kept = reallocarray(block, 1, 1)))
FORM(aligned_alloc, aligned_alloc(256, SIZE), CHECK((uintptr_t)kept % 256 == 0); free(block))
FORM(memalign, memalign(256, SIZE), free(block))
FORM(posix_memalign, posix_memalign(&block, 256, SIZE) ? nullptr : block, free(block))
FORM(valloc, valloc(SIZE), free(block))
FORM(new, operator new(SIZE), operator delete(block))
FORM(new_sized, operator new(SIZE), operator delete(block, SIZE))
FORM(new_array, operator new[](SIZE), operator delete[](block))
FORM(new_nothrow, operator new(SIZE, std::nothrow), operator delete(block, std::nothrow))
FORM(new_aligned, operator new(SIZE, WIDE), CHECK((uintptr_t)kept % 256 == 0); operator delete(block, SIZE, WIDE))
FORM(new_array_aligned, operator new[](SIZE, WIDE, std::nothrow), operator delete[](block, WIDE))
FORM(mmap, mmap(nullptr, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), munmap(block, SIZE))
FORM(leaking, operator new(SIZE), (void)0)

static void check_failures(bool throws)
{
    volatile size_t huge = SIZE_MAX / 2;
    char *block = static_cast<char *>(malloc(8 << 20));
    CHECK(!(kept = malloc(huge)));
    CHECK(!(kept = calloc(huge, 4)));
    CHECK(!(kept = realloc(block, huge)));
    CHECK(!(kept = reallocarray(block, huge, 4)) && errno == ENOMEM);
    CHECK(munmap(block + 1, 4096) < 0 && errno == EINVAL);
    errno = EDOM;
    free(block);
    CHECK(errno == EDOM);
    try {
        CHECK(!throws || !(kept = operator new(huge)));
    } catch (const std::bad_alloc &) {
    }
}

// With an argument, operator new is not made to fail, at which mimalloc aborts.
int main(int argc, char **)
{
    for (auto form : {by_malloc, by_calloc, by_realloc, by_reallocarray, by_aligned_alloc, by_memalign,
                      by_posix_memalign, by_valloc, by_new, by_new_sized, by_new_array, by_new_nothrow, by_new_aligned,
                      by_new_array_aligned, by_mmap, by_leaking})
        form();
    check_failures(argc == 1);
}
