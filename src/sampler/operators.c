/* SPDX-License-Identifier: MIT */
/*
 * C++'s operators. The C++ library's call malloc and free, and are counted there. Those of jemalloc, tcmalloc and
 * mimalloc do not, and are counted here. Exceptions pass through.
 */
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sampler/sampler.h"

/* Each takes a size or a block, and at most two more words. Passing on words that it does not take is harmless. */
#define EACH_NEW(apply)                                                                                                \
    apply(_Znwm) apply(_ZnwmSt11align_val_t) apply(_ZnwmRKSt9nothrow_t) apply(_ZnwmSt11align_val_tRKSt9nothrow_t)      \
        apply(_Znam) apply(_ZnamSt11align_val_t) apply(_ZnamRKSt9nothrow_t) apply(_ZnamSt11align_val_tRKSt9nothrow_t)
#define EACH_DELETE(apply)                                                                                             \
    apply(_ZdlPv) apply(_ZdlPvm) apply(_ZdlPvSt11align_val_t) apply(_ZdlPvmSt11align_val_t)                            \
        apply(_ZdlPvRKSt9nothrow_t) apply(_ZdlPvSt11align_val_tRKSt9nothrow_t) apply(_ZdaPv) apply(_ZdaPvm)            \
            apply(_ZdaPvSt11align_val_t) apply(_ZdaPvmSt11align_val_t) apply(_ZdaPvRKSt9nothrow_t)                     \
                apply(_ZdaPvSt11align_val_tRKSt9nothrow_t)

typedef void *new_fn(size_t size, uintptr_t second, uintptr_t third);
typedef void delete_fn(void *block, uintptr_t second, uintptr_t third);

#define INDEX(symbol) INDEX##symbol,
enum {
    EACH_NEW(INDEX) EACH_DELETE(INDEX) OPERATOR_COUNT
};

static struct next_operator {
    void *function;
    bool is_allocators;
    size_t size; /* of one in the C++ library that calls malloc itself */
} next[OPERATOR_COUNT];

static struct next_operator *next_of(size_t index)
{
    if (RS_UNLIKELY(!next[index].function))
        rs_find_operators();
    return &next[index];
}

#define DEFINE_NEW(symbol)                                                                                             \
    RS_INTERPOSE(void *, rs##symbol, #symbol, (size_t size, uintptr_t second, uintptr_t third))                        \
    {                                                                                                                  \
        const struct next_operator *real = next_of(INDEX##symbol);                                                     \
        new_fn *allocate = real->function;                                                                             \
        if (!real->is_allocators || rs_skips(size))                                                                    \
            return allocate(size, second, third);                                                                      \
        return rs_sample_allocation(RS_HEAP_BLOCK, allocate(size, second, third), size, RS_CALLER);                    \
    }
#define DEFINE_DELETE(symbol)                                                                                          \
    RS_INTERPOSE(void, rs##symbol, #symbol, (void *block, uintptr_t second, uintptr_t third))                          \
    {                                                                                                                  \
        if (rs_may_be_sampled(block))                                                                                  \
            rs_announce_free(block);                                                                                   \
        ((delete_fn *)next_of(INDEX##symbol)->function)(block, second, third);                                         \
    }
EACH_NEW(DEFINE_NEW)
EACH_DELETE(DEFINE_DELETE)

/* For a weak reference, which would have been null, and was bound to ours before that could be withdrawn. */
static void *plain_new(size_t size, uintptr_t second RS_UNUSED, uintptr_t third RS_UNUSED)
{
    return malloc(size ? size : 1);
}

static void plain_delete(void *block, uintptr_t second RS_UNUSED, uintptr_t third RS_UNUSED)
{
    free(block);
}

static ElfW(Sym) * symbol_at(const void *address RS_UNUSED)
{
    void *symbol = NULL;
#ifdef __GLIBC__
    Dl_info place;
    dladdr1(address, &place, &symbol, RTLD_DL_SYMENT);
#endif
    return symbol;
}

/*
 * The loader passes over a symbol with no value. Ours would otherwise take the place of the operators of a library that
 * is opened later, and which RTLD_NEXT cannot see.
 */
static void withdraw(ElfW(Sym) *const *symbols, size_t count)
{
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (size_t i = 0; i < count; i++) {
        start = RS_MIN(start, (uintptr_t)symbols[i] & -(uintptr_t)getpagesize());
        end = RS_MAX(end, (uintptr_t)(symbols[i] + 1));
    }
    if (!count || mprotect((void *)start, end - start, PROT_READ | PROT_WRITE) < 0)
        return;
    for (size_t i = 0; i < count; i++)
        symbols[i]->st_value = 0;
    mprotect((void *)start, end - start, PROT_READ);
}

#define NAME(symbol) #symbol,
/* A local alias, since the address of an exported function is whatever the loader binds it to. */
#define DECLARE_OWN_NEW(symbol) static new_fn own##symbol __attribute__((alias(#symbol)));
#define DECLARE_OWN_DELETE(symbol) static delete_fn own##symbol __attribute__((alias(#symbol)));
#define OWN(symbol) own##symbol,
EACH_NEW(DECLARE_OWN_NEW)
EACH_DELETE(DECLARE_OWN_DELETE)

void rs_find_operators(void)
{
    static const char *const names[] = {EACH_NEW(NAME) EACH_DELETE(NAME)};
    static const void *const own[] = {EACH_NEW(OWN) EACH_DELETE(OWN)};
    if (next[OPERATOR_COUNT - 1].function)
        return;
    rs_find_allocator_code();
    ElfW(Sym) * needless[OPERATOR_COUNT];
    size_t needless_count = 0;
    bool has_any = dlsym(RTLD_NEXT, names[0]) != NULL;
    for (size_t i = 0; i < OPERATOR_COUNT; i++) {
        void *found = has_any ? dlsym(RTLD_NEXT, names[i]) : NULL;
        next[i].is_allocators = rs_is_in_allocator((uintptr_t)found);
        next[i].function = found ? found : i < INDEX_ZdlPv ? (void *)plain_new : (void *)plain_delete;
        if (next[i].is_allocators)
            continue;
        const ElfW(Sym) *symbol = found && i <= INDEX_ZnwmSt11align_val_t ? symbol_at(found) : NULL;
        next[i].size = symbol ? symbol->st_size : 0;
        if ((needless[needless_count] = symbol_at(own[i])))
            needless_count++;
    }
    withdraw(needless, needless_count);
    rs_forget_failed_lookup();
}

bool rs_is_in_operator_new(uintptr_t address)
{
    for (size_t i = 0; i <= INDEX_ZnwmSt11align_val_t; i++)
        if (address - (uintptr_t)next[i].function < next[i].size)
            return true;
    return false;
}
