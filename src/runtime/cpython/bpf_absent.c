/* SPDX-License-Identifier: MIT */
/* bpf.h for a build without clang or libbpf. Nothing but the first two is ever called. */
#include "runtime/cpython/bpf.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

struct rs_cpython_bpf *rs_cpython_bpf_new(struct rs_error *error)
{
    rs_fail(error, ENOSYS, "this ringside was built without it");
    return NULL;
}

void rs_cpython_bpf_free(struct rs_cpython_bpf *bpf)
{
}

int rs_cpython_bpf_load(struct rs_cpython_bpf *bpf, unsigned hooks, struct rs_error *error)
{
    return -ENOSYS;
}

bool rs_cpython_bpf_is_loaded(const struct rs_cpython_bpf *bpf)
{
    return false;
}

void rs_cpython_bpf_add_program(struct rs_cpython_bpf *bpf, const struct rs_cpython_interpreter *python)
{
}

bool rs_cpython_bpf_add_process(struct rs_cpython_bpf *bpf, uint32_t pid, const struct rs_cpython_interpreter *python)
{
    return false;
}

uint32_t rs_cpython_bpf_take_list(struct rs_cpython_bpf *bpf)
{
    return RS_NONE;
}

void rs_cpython_bpf_return_list(struct rs_cpython_bpf *bpf, uint32_t list)
{
}

int rs_cpython_bpf_stub(struct rs_cpython_bpf *bpf, const struct rs_cpython_stub *stub)
{
    return -1;
}

bool rs_cpython_bpf_set_output(struct rs_cpython_bpf *bpf, uint32_t list, int cpu, int fd)
{
    return false;
}

uint64_t rs_cpython_bpf_losses(const struct rs_cpython_bpf *bpf, uint32_t list, int cpu)
{
    return 0;
}

/* NOLINTEND(misc-unused-parameters) */
