/* SPDX-License-Identifier: MIT */
/*
 * drain [LIBPERF.so]...: nanoseconds to drain one 40-byte record, by hand, through libringside and through each
 * libperf.
 *
 * The contenders take turns in one process, so that noise falls on all alike. Before each turn the real kernel fills
 * that contender's ring with page-fault samples; only the drain is timed, and the median is printed.
 */
#include <dlfcn.h>
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include <perf/cpumap.h>
#include <perf/evlist.h>
#include <perf/evsel.h>
#include <perf/mmap.h>
#include <perf/threadmap.h>
#include <ringside/ringside.h>

enum {
    RING_SIZE = 512 << 10,
    RECORDS = 12000,
    ROUNDS = 61,
    FAULT_PAGES = 200,
    MAX_CONTENDERS = 8,
    SKIPPED = 77
};

struct result {
    uint64_t count, sum;
};

struct contender {
    const char *name;
    struct result (*drain)(const struct contender *);
    struct rs_event_list *list;
    struct rs_ring *ring;
    void *library;
    struct perf_evlist *evlist;
    struct perf_mmap *map;
    __typeof__(perf_mmap__read_init) *read_init;
    __typeof__(perf_mmap__read_event) *read_event;
    __typeof__(perf_mmap__consume) *consume, *read_done;
    double times[ROUNDS];
};

static union rs_attr sampler = {
    .attr = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(struct perf_event_attr),
        .config = PERF_COUNT_SW_PAGE_FAULTS,
        .sample_period = 1,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD,
        .disabled = 1,
        .exclude_kernel = 1,
    }};

/* Every contender does the same with a record: it adds up the periods, which must then equal the count. */
static inline void use(struct result *result, const struct perf_event_header *record)
{
    result->count++;
    result->sum += ((const uint64_t *)record)[4];
}

static struct result drain_by_hand(const struct contender *contender)
{
    static uint64_t copy[RS_RECORD_MAX_SIZE / 8];
    struct perf_event_mmap_page *page = rs_ring_page(contender->ring);
    const char *data = (const char *)page + page->data_offset;
    struct result result = {0};
    uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;
    while (tail != head) {
        size_t offset = tail % RING_SIZE;
        const struct perf_event_header *record = (const void *)(data + offset);
        size_t size = record->size, before_end = RING_SIZE - offset;
        if (size > before_end) {
            memcpy(mempcpy(copy, record, before_end), data, size - before_end);
            record = (const void *)copy;
        }
        use(&result, record);
        tail += size;
    }
    __atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
    return result;
}

static struct result drain_by_batch(const struct contender *contender)
{
    struct result result = {0};
    struct rs_batch batch = rs_batch_begin(contender->ring);
    for (const struct perf_event_header *record; (record = rs_batch_next(&batch));)
        use(&result, record);
    rs_batch_end(&batch);
    return result;
}

static int use_record(void *result, const struct perf_event_header *record)
{
    use(result, record);
    return 0;
}

static struct result drain_by_callback(const struct contender *contender)
{
    struct result result = {0};
    rs_ring_drain(contender->ring, use_record, &result);
    return result;
}

static struct result drain_by_libperf(const struct contender *contender)
{
    struct result result = {0};
    if (contender->read_init(contender->map) < 0)
        return result;
    for (const void *record; (record = contender->read_event(contender->map)); contender->consume(contender->map))
        use(&result, record);
    contender->read_done(contender->map);
    return result;
}

static struct contender open_ringside(const char *name, struct result (*drain)(const struct contender *))
{
    struct rs_error error;
    struct rs_map_options options = {sizeof options, .ring_size = RING_SIZE};
    struct rs_event_list *list = rs_event_list_new(&error);
    if (!list || !rs_event_list_add(list, &sampler.attr, NULL, &error) || rs_event_list_open(list, NULL, &error) < 0 ||
        rs_event_list_map(list, &options, &error) < 0)
        errx(SKIPPED, "%s", error.message);
    return (struct contender){name, drain, list, rs_event_list_ring(list, 0)};
}

#define FROM(library, function) ((__typeof__(function) *)dlsym(library, #function))

static struct contender open_libperf(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        errx(1, "%s", dlerror());
    FROM(library, libperf_init)(NULL);
    struct perf_evlist *evlist = FROM(library, perf_evlist__new)();
    FROM(library, perf_evlist__add)(evlist, FROM(library, perf_evsel__new)(&sampler.attr));
    struct perf_cpu_map *cpus = FROM(library, perf_cpu_map__new)("");
    struct perf_thread_map *threads = FROM(library, perf_thread_map__new_array)(1, &(pid_t){0});
    FROM(library, perf_evlist__set_maps)(evlist, cpus, threads);
    if (FROM(library, perf_evlist__open)(evlist) || FROM(library, perf_evlist__mmap)(evlist, RING_SIZE / getpagesize()))
        err(SKIPPED, "%s cannot open and map the event", path);
    return (struct contender){
        .name = path,
        .drain = drain_by_libperf,
        .library = library,
        .evlist = evlist,
        .map = FROM(library, perf_evlist__next_mmap)(evlist, NULL, false),
        .read_init = FROM(library, perf_mmap__read_init),
        .read_event = FROM(library, perf_mmap__read_event),
        .consume = FROM(library, perf_mmap__consume),
        .read_done = FROM(library, perf_mmap__read_done),
    };
}

static void fill(const struct contender *contender, char *pages)
{
    size_t page_size = (size_t)getpagesize();
    if (contender->list)
        rs_event_list_enable(contender->list, NULL);
    else
        FROM(contender->library, perf_evlist__enable)(contender->evlist);
    for (size_t i = 0; i < RECORDS; i++) {
        if (i % FAULT_PAGES == 0)
            madvise(pages, FAULT_PAGES * page_size, MADV_DONTNEED);
        (void)((volatile char *)pages)[i % FAULT_PAGES * page_size];
    }
    if (contender->list)
        rs_event_list_disable(contender->list, NULL);
    else
        FROM(contender->library, perf_evlist__disable)(contender->evlist);
}

static double time_drain(const struct contender *contender)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    struct result result = contender->drain(contender);
    clock_gettime(CLOCK_MONOTONIC, &end);
    if (result.count < RECORDS || result.sum != result.count)
        errx(1, "%s drained the wrong records", contender->name);
    return ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) / (double)result.count;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
    struct contender contenders[MAX_CONTENDERS] = {
        open_ringside("hand", drain_by_hand),
        open_ringside("batch", drain_by_batch),
        open_ringside("callback", drain_by_callback),
    };
    int count = 3;
    for (int i = 1; i < argc && count < MAX_CONTENDERS; i++)
        contenders[count++] = open_libperf(argv[i]);
    char *pages = mmap(NULL, FAULT_PAGES * (size_t)getpagesize(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        err(1, "mmap");
    cpu_set_t here;
    CPU_ZERO(&here);
    CPU_SET(sched_getcpu(), &here);
    sched_setaffinity(0, sizeof here, &here);

    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < count; i++) {
            fill(&contenders[i], pages);
            contenders[i].times[round] = time_drain(&contenders[i]);
        }
    }
    for (int i = 0; i < count; i++) {
        qsort(contenders[i].times, ROUNDS, sizeof(double), compare_times);
        printf("%.3f %s\n", contenders[i].times[ROUNDS / 2], contenders[i].name);
    }
    return 0;
}
