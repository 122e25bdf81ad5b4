/* SPDX-License-Identifier: MIT */
#include "latency/futexes.h"

#include "latency/search.h"

/* Further out, the names are the program's own, and tell nothing of the futex. */
#define TELLING_FRAMES 6

static enum rs_futex_use use_by_name(const char *name)
{
    /* The order matters: a condition variable takes its mutex again in __pthread_mutex_cond_lock. */
    static const struct {
        const char *part;
        enum rs_futex_use use;
    } names[] = {
        {"mutex_", RS_FUTEX_LOCK},
        {"rwlock", RS_FUTEX_LOCK},
        {"lll_lock", RS_FUTEX_LOCK},
        {"Mutex", RS_FUTEX_LOCK},
        {"RwLock", RS_FUTEX_LOCK},
        {"mtx_lock", RS_FUTEX_LOCK},
        {"_cond_", RS_FUTEX_CONDITION},
        {"Condvar", RS_FUTEX_CONDITION},
        {"cnd_", RS_FUTEX_CONDITION},
        {"sem_wait", RS_FUTEX_SEMAPHORE},
        {"sem_timed", RS_FUTEX_SEMAPHORE},
        {"sem_clock", RS_FUTEX_SEMAPHORE},
        {"pthread_join", RS_FUTEX_OTHER},
        {"clockjoin", RS_FUTEX_OTHER},
        {"barrier_wait", RS_FUTEX_OTHER},
        {"::park", RS_FUTEX_OTHER},
        {"runtime.notesleep", RS_FUTEX_OTHER},
    };
    for (size_t i = 0; i < RS_COUNT_OF(names); i++)
        if (strstr(name, names[i].part))
            return names[i].use;
    return RS_FUTEX_UNKNOWN;
}

enum rs_futex_use rs_futex_use_of(const struct rs_profile *profile, uint32_t stack)
{
    for (unsigned seen = 0; stack != RS_NONE && seen < TELLING_FRAMES; stack = profile->stacks.items[stack].parent) {
        const struct rs_profile_function *function = rs_stack_function(profile, stack);
        if (function->kind == RS_CODE_KERNEL)
            continue;
        enum rs_futex_use use = use_by_name(function->name);
        if (use != RS_FUTEX_UNKNOWN)
            return use;
        seen += !function->inlined;
    }
    return RS_FUTEX_UNKNOWN;
}

/* Processes that share a futex mostly have it from one parent, and so at one address. */
static uint64_t key_of(const struct rs_futexes *futexes, const struct rs_life_wait *wait)
{
    const struct rs_thread *thread = rs_lives_thread(futexes->lives, wait->name);
    if (wait->may_be_shared && rs_map_find(&futexes->shared, wait->futex))
        return wait->futex;
    return rs_hash_pair(rs_hash_pair((uint32_t)thread->pid, thread->process_birth), wait->futex);
}

static bool note_if_shared(struct rs_futexes *futexes, uint32_t life RS_UNUSED, const struct rs_life_wait *wait)
{
    return !wait->may_be_shared || wait->waker == RS_NONE ||
           rs_lives_thread(futexes->lives, wait->name)->pid == rs_lives_thread(futexes->lives, wait->waker_name)->pid ||
           rs_map_insert(&futexes->shared, wait->futex);
}

static bool add_wait(struct rs_futexes *futexes, uint32_t life, const struct rs_life_wait *wait)
{
    const struct rs_lives *lives = futexes->lives;
    struct rs_futex *futex = rs_map_item(&futexes->by_key, key_of(futexes, wait), &futexes->all,
                                         (struct rs_futex){wait->futex, rs_lives_thread(lives, wait->name)->pid});
    if (!futex)
        return false;
    /* The first few stacks are enough. */
    if (futex->use == RS_FUTEX_UNKNOWN && futex->woken.count + futex->unwoken.count < 16)
        futex->use = rs_futex_use_of(lives->profile, rs_renumbered_stack(lives->numbers, wait->stack));
    struct rs_futex_wait kept = {wait->start, wait->end, life, wait};
    return wait->waker == RS_NONE ? rs_vector_push(&futex->unwoken, kept) : rs_vector_push(&futex->woken, kept);
}

static bool visit_waits(struct rs_futexes *futexes,
                        bool (*visit)(struct rs_futexes *futexes, uint32_t life, const struct rs_life_wait *wait))
{
    for (uint32_t i = 0; i < futexes->lives->all.count; i++) {
        const struct rs_life *life = &futexes->lives->all.items[i];
        for (size_t j = 0; j < life->waits.count; j++)
            if (life->waits.items[j].futex && !visit(futexes, i, &life->waits.items[j]))
                return false;
    }
    return true;
}

static int compare_ends(const void *left, const void *right)
{
    const struct rs_futex_wait *a = left, *b = right;
    return a->end != b->end ? RS_COMPARE(a->end, b->end) : RS_COMPARE(a->life, b->life);
}

bool rs_futexes_gather(struct rs_futexes *futexes, const struct rs_lives *lives)
{
    futexes->lives = lives;
    if (!visit_waits(futexes, note_if_shared) || !visit_waits(futexes, add_wait))
        return false;
    for (size_t i = 0; i < futexes->all.count; i++)
        rs_vector_sort(&futexes->all.items[i].woken, compare_ends);
    return true;
}

void rs_futexes_free(struct rs_futexes *futexes)
{
    for (size_t i = 0; i < futexes->all.count; i++) {
        rs_vector_free(&futexes->all.items[i].woken);
        rs_vector_free(&futexes->all.items[i].unwoken);
    }
    rs_vector_free(&futexes->all);
    rs_map_free(&futexes->by_key);
    rs_map_free(&futexes->shared);
}

const struct rs_futex *rs_futex_of(const struct rs_futexes *futexes, const struct rs_life_wait *wait)
{
    const struct rs_map_entry *entry = wait->futex ? rs_map_find(&futexes->by_key, key_of(futexes, wait)) : NULL;
    return entry ? &futexes->all.items[entry->value - 1] : NULL;
}

/* When the thread that was woken got a CPU. */
static uint64_t resumption(const struct rs_lives *lives, const struct rs_futex_wait *woken)
{
    const struct rs_life *life = &lives->all.items[woken->life];
    const struct rs_life_wait *next = woken->wait + 1;
    bool was_runnable =
        next < life->waits.items + life->waits.count && next->start == woken->end && next->state == RS_STATE_RUNNABLE;
    return was_runnable ? next->end : woken->end;
}

struct rs_life_span rs_futex_holder(const struct rs_futexes *futexes, const struct rs_futex *futex, uint64_t since,
                                    uint64_t time)
{
    size_t at = rs_first_after(&futex->woken, struct rs_futex_wait, end, time);
    const struct rs_futex_wait *next = &futex->woken.items[at], *last = next - (at != 0);
    /* A lock wakes one waiter, and until that one runs nobody need wake another, whoever slips in meanwhile. */
    if (at && last->end > since && futex->use == RS_FUTEX_LOCK) {
        uint64_t resumed = resumption(futexes->lives, last);
        if (time < resumed && resumed <= next->end)
            return (struct rs_life_span){last->life, time, resumed, 1};
    }
    return (struct rs_life_span){next->wait->waker, time, next->end, 1};
}
