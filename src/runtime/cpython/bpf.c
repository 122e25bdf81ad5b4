/* SPDX-License-Identifier: MIT */
#include "runtime/cpython/bpf.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"

static const struct {
    const char *name;
    enum bpf_prog_type type;
} programs[RS_BPF_HOOK_COUNT] = {
    [RS_BPF_OVERFLOW] = {"on_overflow", BPF_PROG_TYPE_PERF_EVENT},
    [RS_BPF_TRACEPOINT] = {"on_tracepoint", BPF_PROG_TYPE_TRACEPOINT},
    [RS_BPF_PROBE] = {"on_probe", BPF_PROG_TYPE_KPROBE},
};

#define LIBRARY "libbpf.so.1"
#define FOR_EACH_CALL(CALL)                                                                                            \
    CALL(bpf_map__fd)                                                                                                  \
    CALL(bpf_map__reuse_fd)                                                                                            \
    CALL(bpf_map__set_max_entries)                                                                                     \
    CALL(bpf_map_create)                                                                                               \
    CALL(bpf_map_delete_elem)                                                                                          \
    CALL(bpf_map_lookup_elem)                                                                                          \
    CALL(bpf_map_update_elem)                                                                                          \
    CALL(bpf_object__close)                                                                                            \
    CALL(bpf_object__find_map_by_name)                                                                                 \
    CALL(bpf_object__find_program_by_name)                                                                             \
    CALL(bpf_object__load)                                                                                             \
    CALL(bpf_object__open_mem)                                                                                         \
    CALL(bpf_prog_load)                                                                                                \
    CALL(bpf_program__fd)                                                                                              \
    CALL(bpf_program__set_autoload)                                                                                    \
    CALL(libbpf_num_possible_cpus)                                                                                     \
    CALL(libbpf_set_print)

struct rs_cpython_bpf {
#define DECLARE(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    FOR_EACH_CALL(DECLARE)
    void *library;
    uint32_t cpu_count;
    uint64_t taken_lists;
    int lists, jumps[RS_BPF_HOOK_COUNT]; /* the maps of the stubs */
    struct bpf_object *object;           /* NULL until it is loaded */
    int rings, losses, interpreters;     /* its maps */
};

static int open_library(struct rs_cpython_bpf *bpf, struct rs_error *error)
{
    bool is_whole = (bpf->library = dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE)) != NULL;
#define FIND(name) is_whole = is_whole && (bpf->name = dlsym(bpf->library, #name));
    FOR_EACH_CALL(FIND)
    return is_whole ? 0 : rs_fail(error, ENOENT, LIBRARY " is not installed");
}

static int make_stub_maps(struct rs_cpython_bpf *bpf, struct rs_error *error)
{
    /* libbpf writes to stderr unless it is told not to. The program that we are in may use it too. */
    libbpf_print_fn_t print = bpf->libbpf_set_print(NULL);
    int result = bpf->libbpf_num_possible_cpus();
    bpf->cpu_count = (uint32_t)result;
    if (result >= 0)
        result = bpf->lists = bpf->bpf_map_create(BPF_MAP_TYPE_PERCPU_ARRAY, NULL, 4, 4, RS_BPF_HOOK_COUNT, NULL);
    for (int hook = 0; result >= 0 && hook < RS_BPF_HOOK_COUNT; hook++)
        result = bpf->jumps[hook] = bpf->bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, NULL, 4, 4, 1, NULL);
    bpf->libbpf_set_print(print);
    /* Some systems let anyone make maps. */
    if (result >= 0 && (result = rs_cpython_bpf_stub(bpf, &(struct rs_cpython_stub){RS_BPF_OVERFLOW})) >= 0)
        close(result);
    return result < 0 ? rs_fail(error, -result, "the kernel refuses it (%s)", strerror(-result)) : 0;
}

struct rs_cpython_bpf *rs_cpython_bpf_new(struct rs_error *error)
{
    struct rs_cpython_bpf *bpf = malloc(sizeof *bpf);
    if (!bpf) {
        rs_fail_memory(error);
        return NULL;
    }
    *bpf = (struct rs_cpython_bpf){.lists = -1, .jumps = {-1, -1, -1}};
    if (open_library(bpf, error) == 0 && make_stub_maps(bpf, error) == 0)
        return bpf;
    rs_cpython_bpf_free(bpf);
    return NULL;
}

void rs_cpython_bpf_free(struct rs_cpython_bpf *bpf)
{
    if (!bpf)
        return;
    for (int hook = 0; hook < RS_BPF_HOOK_COUNT; hook++)
        rs_file_close(&bpf->jumps[hook]);
    rs_file_close(&bpf->lists);
    if (bpf->object)
        bpf->bpf_object__close(bpf->object);
    if (bpf->library)
        dlclose(bpf->library);
    free(bpf);
}

static int load(struct rs_cpython_bpf *bpf, struct bpf_object *object, unsigned hooks)
{
    struct bpf_map *rings = bpf->bpf_object__find_map_by_name(object, "rings");
    struct bpf_map *losses = bpf->bpf_object__find_map_by_name(object, "losses");
    struct bpf_program *loaded[RS_BPF_HOOK_COUNT];
    for (int hook = 0; hook < RS_BPF_HOOK_COUNT; hook++) {
        loaded[hook] = bpf->bpf_object__find_program_by_name(object, programs[hook].name);
        bpf->bpf_program__set_autoload(loaded[hook], hooks >> hook & 1);
    }
    bpf->bpf_map__set_max_entries(rings, RS_BPF_MOST_LISTS * bpf->cpu_count);
    bpf->bpf_map__set_max_entries(losses, RS_BPF_MOST_LISTS * bpf->cpu_count);
    int result = bpf->bpf_map__reuse_fd(bpf->bpf_object__find_map_by_name(object, "lists"), bpf->lists);
    if (result == 0)
        result = bpf->bpf_object__load(object);
    for (int hook = 0; result == 0 && hook < RS_BPF_HOOK_COUNT; hook++)
        if (hooks >> hook & 1)
            result =
                bpf->bpf_map_update_elem(bpf->jumps[hook], &(int){0}, &(int){bpf->bpf_program__fd(loaded[hook])}, 0);
    bpf->rings = bpf->bpf_map__fd(rings);
    bpf->losses = bpf->bpf_map__fd(losses);
    bpf->interpreters = bpf->bpf_map__fd(bpf->bpf_object__find_map_by_name(object, "interpreters"));
    return result;
}

int rs_cpython_bpf_load(struct rs_cpython_bpf *bpf, unsigned hooks, struct rs_error *error)
{
    libbpf_print_fn_t print = bpf->libbpf_set_print(NULL);
    struct bpf_object *object = bpf->bpf_object__open_mem(rs_cpython_program, rs_cpython_program_size, NULL);
    int result = object ? load(bpf, object, hooks) : -errno;
    if (result == 0)
        bpf->object = object;
    else
        bpf->bpf_object__close(object);
    bpf->libbpf_set_print(print);
    if (result < 0 && access("/sys/kernel/btf/vmlinux", R_OK) < 0)
        return rs_fail(error, ENOENT, "the kernel does not describe its types in /sys/kernel/btf");
    return result < 0 ? rs_fail(error, -result, "the kernel refuses the program (%s)", strerror(-result)) : 0;
}

bool rs_cpython_bpf_is_loaded(const struct rs_cpython_bpf *bpf)
{
    return bpf->object != NULL;
}

/* They are fields 26 and 28 of `stat`. The second field is a name, which may hold anything. */
static bool read_space_key(uint32_t pid, struct rs_bpf_space_key *key)
{
    char text[1024];
    char *at = rs_file_read_text(text, sizeof text, "/proc/%u/stat", pid) > 0 ? strrchr(text, ')') : NULL;
    for (int field = 2; at && field < 26; field++)
        at = strchr(at + 1, ' ');
    if (!at)
        return false;
    key->start_code = strtoull(at, &at, 10);
    strtoull(at, &at, 10);
    key->start_stack = strtoull(at, &at, 10);
    return key->start_stack != 0;
}

void rs_cpython_bpf_add_program(struct rs_cpython_bpf *bpf, const struct rs_cpython_interpreter *python)
{
    struct rs_bpf_space_key key = rs_bpf_program_key(&python->bounds);
    bpf->bpf_map_update_elem(bpf->interpreters, &key, python, BPF_ANY);
}

bool rs_cpython_bpf_add_process(struct rs_cpython_bpf *bpf, uint32_t pid, const struct rs_cpython_interpreter *python)
{
    struct rs_bpf_space_key key;
    return read_space_key(pid, &key) && bpf->bpf_map_update_elem(bpf->interpreters, &key, python, BPF_ANY) == 0;
}

uint32_t rs_cpython_bpf_take_list(struct rs_cpython_bpf *bpf)
{
    _Static_assert(RS_BPF_MOST_LISTS == 8 * sizeof bpf->taken_lists, "a bit for each list");
    if (!~bpf->taken_lists)
        return RS_NONE;
    uint32_t list = (uint32_t)__builtin_ctzll(~bpf->taken_lists);
    bpf->taken_lists |= UINT64_C(1) << list;
    return list;
}

void rs_cpython_bpf_return_list(struct rs_cpython_bpf *bpf, uint32_t list)
{
    bpf->taken_lists &= ~(UINT64_C(1) << list);
}

#define OP(code, to, from, offset, value) ((struct bpf_insn){code, to, from, offset, value})
#define COPY(to, from) OP(BPF_ALU64 | BPF_MOV | BPF_X, to, from, 0, 0)
#define SET(to, value) OP(BPF_ALU64 | BPF_MOV | BPF_K, to, 0, 0, value)
#define SET_MAP(to, fd) OP(BPF_LD | BPF_DW | BPF_IMM, to, BPF_PSEUDO_MAP_FD, 0, fd), OP(0, 0, 0, 0, 0)
#define STORE(to, offset, value) OP(BPF_ST | BPF_MEM | BPF_W, to, 0, offset, value)
#define CALL_HELPER(name) OP(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_##name)
/* Skips ahead unless the helper gave `value`. With -1, the jump is to the next instruction either way. */
#define EXPECT(value, skip) OP(BPF_JMP32 | BPF_JNE | BPF_K, BPF_REG_0, 0, (value) < 0 ? 0 : (skip), value)

int rs_cpython_bpf_stub(struct rs_cpython_bpf *bpf, const struct rs_cpython_stub *stub)
{
    uint32_t list = stub->list * bpf->cpu_count | (stub->follows_tasks ? RS_BPF_FOLLOWS_TASKS : 0);
    const struct bpf_insn code[] = {
        COPY(BPF_REG_6, BPF_REG_1),
        CALL_HELPER(get_smp_processor_id),
        EXPECT(stub->cpu, 15),
        CALL_HELPER(get_current_pid_tgid),
        EXPECT(stub->tid, 13),
        /* lists[hook] = list */
        STORE(BPF_REG_10, -4, (int)stub->hook),
        COPY(BPF_REG_2, BPF_REG_10),
        OP(BPF_ALU64 | BPF_ADD | BPF_K, BPF_REG_2, 0, 0, -4),
        SET_MAP(BPF_REG_1, bpf->lists),
        CALL_HELPER(map_lookup_elem),
        OP(BPF_JMP | BPF_JEQ | BPF_K, BPF_REG_0, 0, 6, 0),
        STORE(BPF_REG_0, 0, (int)list),
        /* This returns only while there is no program. */
        COPY(BPF_REG_1, BPF_REG_6),
        SET_MAP(BPF_REG_2, bpf->jumps[stub->hook]),
        SET(BPF_REG_3, 0),
        CALL_HELPER(tail_call),
        SET(BPF_REG_0, 1),
        OP(BPF_JMP | BPF_EXIT, 0, 0, 0, 0),
    };
    libbpf_print_fn_t print = bpf->libbpf_set_print(NULL);
    int fd = bpf->bpf_prog_load(programs[stub->hook].type, "ringside", "Dual MIT/GPL", code, RS_COUNT_OF(code), NULL);
    bpf->libbpf_set_print(print);
    return fd;
}

bool rs_cpython_bpf_set_output(struct rs_cpython_bpf *bpf, uint32_t list, int cpu, int fd)
{
    uint32_t ring = list * bpf->cpu_count + (uint32_t)cpu;
    return (uint32_t)cpu < bpf->cpu_count && (fd < 0 ? bpf->bpf_map_delete_elem(bpf->rings, &ring)
                                                     : bpf->bpf_map_update_elem(bpf->rings, &ring, &fd, BPF_ANY)) == 0;
}

uint64_t rs_cpython_bpf_losses(const struct rs_cpython_bpf *bpf, uint32_t list, int cpu)
{
    uint32_t ring = list * bpf->cpu_count + (uint32_t)cpu;
    uint64_t count = 0;
    bpf->bpf_map_lookup_elem(bpf->losses, &ring, &count);
    return count;
}
