/* SPDX-License-Identifier: MIT */
/* A ring's life: references, mapping and pausing. */
#include "ring/ring.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "base/sized.h"

/* Far more than the kernel grants, and small enough that sums of sizes cannot overflow. */
#define MAX_AREA_SIZE (SIZE_MAX / 8 + 1)

struct rs_ring *rs_ring_new(struct rs_error *error)
{
    struct rs_ring *ring = calloc(1, sizeof *ring);
    if (!ring) {
        rs_fail_memory(error);
        return NULL;
    }
    ring->references = 1;
    ring->fd = ring->cpu = ring->tid = -1;
    return ring;
}

struct rs_ring *rs_ring_ref(struct rs_ring *ring)
{
    if (ring)
        atomic_fetch_add_explicit(&ring->references, 1, memory_order_relaxed);
    return ring;
}

void rs_ring_unref(struct rs_ring *ring)
{
    /* Every other holder's use of the ring comes before the last one frees it. */
    if (!ring || atomic_fetch_sub_explicit(&ring->references, 1, memory_order_acq_rel) != 1)
        return;
    rs_ring_unmap(ring);
    free(ring);
}

size_t rs_ring_round_size(size_t bytes)
{
    if (!bytes || bytes > MAX_AREA_SIZE)
        return 0;
    size_t size = rs_page_size();
    while (size < bytes)
        size *= 2;
    return size;
}

static int explain_refusal(const char *what, size_t size, struct rs_error *error)
{
    if (errno == EPERM)
        return rs_fail(error, EPERM,
                       "%s of %zu KiB is over this user's limit on locked memory; use a smaller one, or raise "
                       "`ulimit -l` or the sysctl kernel.perf_event_mlock_kb",
                       what, size / RS_KIB);
    if (errno == ENOMEM)
        return rs_fail(error, ENOMEM, "there is no memory for %s of %zu KiB; use a smaller one", what, size / RS_KIB);
    if (errno == EINVAL)
        return rs_fail(error, EINVAL,
                       "the kernel refuses %s of %zu KiB: the event may have one of another size already, write to "
                       "another event's, or be inherited and have no CPU",
                       what, size / RS_KIB);
    return rs_fail_errno(error, "cannot map %s of %zu KiB", what, size / RS_KIB);
}

/* The kernel never overwrites unread data in an area that the reader can write to, and always does in any other. */
static void *map_area(int fd, size_t size, size_t offset, bool overwrite)
{
    void *area = mmap(NULL, size, overwrite ? PROT_READ : PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
    return area == MAP_FAILED ? NULL : area;
}

int rs_ring_adopt(struct rs_ring *ring, void *mapping, size_t size, bool overwrite, struct rs_error *error)
{
    if (size && !(ring->scratch = malloc(RS_MIN(size, RS_RECORD_MAX_SIZE))))
        return rs_fail_memory(error);
    ring->page = mapping;
    ring->records = (struct rs_area){(char *)mapping + rs_page_size(), size};
    ring->overwrite = overwrite;
    ring->mapper = getpid();
    return 0;
}

static int map_records(struct rs_ring *ring, int fd, size_t size, bool overwrite, struct rs_error *error)
{
    void *mapping = map_area(fd, rs_page_size() + size, 0, overwrite);
    if (!mapping)
        return rs_negative(explain_refusal("a ring", size, error));
    int result = rs_ring_adopt(ring, mapping, size, overwrite, error);
    if (result < 0)
        munmap(mapping, rs_page_size() + size);
    return result;
}

static int map_aux(struct rs_ring *ring, int fd, size_t size, bool overwrite, struct rs_error *error)
{
    size_t offset = rs_page_size() + ring->records.size;
    ring->page->aux_offset = offset;
    ring->page->aux_size = size;
    char *data = map_area(fd, size, offset, overwrite);
    if (!data && errno == EOPNOTSUPP)
        return rs_fail(error, EOPNOTSUPP, "this event's PMU writes no trace, so it has no AUX area");
    if (!data)
        return explain_refusal("an AUX area", size, error);
    ring->aux = (struct rs_area){data, size};
    return 0;
}

int rs_ring_map(struct rs_ring *ring, int fd, const struct rs_ring_options *options, struct rs_error *error)
{
    struct rs_ring_options wanted;
    int result = rs_sized_import(&wanted, sizeof wanted, options, "rs_ring_options", error);
    if (result < 0)
        return result;
    if (ring->page)
        return rs_fail(error, EBUSY, "the ring is mapped already; unmap it first");
    if (wanted.data_size > MAX_AREA_SIZE || wanted.aux_size > MAX_AREA_SIZE)
        return rs_fail(error, EINVAL, "a ring of %zu bytes is too large", RS_MAX(wanted.data_size, wanted.aux_size));
    if (wanted.aux_size && wanted.overwrite)
        return rs_fail(error, EINVAL, "an AUX area needs a forward ring; use aux_overwrite to keep the newest trace");

    result = map_records(ring, fd, rs_ring_round_size(wanted.data_size), wanted.overwrite, error);
    if (result == 0 && wanted.aux_size)
        result = map_aux(ring, fd, rs_ring_round_size(wanted.aux_size), wanted.aux_overwrite, error);
    if (result < 0) {
        rs_ring_unmap(ring);
        return result;
    }
    ring->fd = fd;
    ring->cpu = wanted.cpu;
    ring->tid = wanted.tid;
    ring->channel = wanted.channel;
    ring->aux_overwrite = wanted.aux_overwrite;
    rs_ring_set_flush(ring, wanted.flush);
    return 0;
}

void rs_ring_unmap(struct rs_ring *ring)
{
    /* In a child of fork() the addresses are free, or hold something else by now. */
    if (ring->page && ring->mapper == getpid()) {
        if (ring->aux.data)
            munmap(ring->aux.data, ring->aux.size);
        munmap(ring->page, rs_page_size() + ring->records.size);
    }
    free(ring->scratch);
    ring->scratch = NULL;
    ring->page = NULL;
    ring->records = ring->aux = (struct rs_area){0};
    ring->paused = false;
    ring->fd = -1;
}

static int set_paused(struct rs_ring *ring, bool paused, struct rs_error *error)
{
    const char *verb = paused ? "pause" : "resume";
    int fd = ring->fd;
    if (fd < 0)
        return rs_fail(error, EBADF, "cannot %s a ring that is not mapped, or whose list has let it go", verb);
    if (ioctl(fd, PERF_EVENT_IOC_PAUSE_OUTPUT, (unsigned long)paused) < 0)
        return rs_fail_errno(error, "cannot %s the ring", verb);
    ring->paused = paused;
    return 0;
}

int rs_ring_pause(struct rs_ring *ring, struct rs_error *error)
{
    return set_paused(ring, true, error);
}

int rs_ring_resume(struct rs_ring *ring, struct rs_error *error)
{
    return set_paused(ring, false, error);
}

void rs_ring_set_flush(struct rs_ring *ring, size_t bytes)
{
    atomic_store_explicit(&ring->flush, RS_MIN(bytes, ring->records.size / 2), memory_order_relaxed);
}

int rs_ring_fd(const struct rs_ring *ring)
{
    return ring->fd;
}

int rs_ring_cpu(const struct rs_ring *ring)
{
    return ring->cpu;
}

pid_t rs_ring_tid(const struct rs_ring *ring)
{
    return ring->tid;
}

uint32_t rs_ring_channel(const struct rs_ring *ring)
{
    return ring->channel;
}

size_t rs_ring_size(const struct rs_ring *ring)
{
    return ring->records.size;
}

bool rs_ring_is_overwrite(const struct rs_ring *ring)
{
    return ring->overwrite;
}

struct perf_event_mmap_page *rs_ring_page(const struct rs_ring *ring)
{
    return ring->page;
}

void rs_ring_set_context(struct rs_ring *ring, void *context)
{
    ring->context = context;
}

void *rs_ring_context(const struct rs_ring *ring)
{
    return ring->context;
}

struct rs_bytes rs_area_bytes(const struct rs_area *area, uint64_t position, size_t size)
{
    if (!size)
        return (struct rs_bytes){{{area->data, 0}, {area->data, 0}}, 0, position};
    size_t offset = position & (area->size - 1);
    size_t first = RS_MIN(size, area->size - offset);
    return (struct rs_bytes){{{area->data + offset, first}, {area->data, size - first}}, size, position};
}

void *rs_area_copy(void *copy, const struct rs_area *area, uint64_t position, size_t size)
{
    struct rs_bytes bytes = rs_area_bytes(area, position, size);
    if (size) {
        memcpy(copy, bytes.parts[0].iov_base, bytes.parts[0].iov_len);
        memcpy((char *)copy + bytes.parts[0].iov_len, bytes.parts[1].iov_base, bytes.parts[1].iov_len);
    }
    return copy;
}
