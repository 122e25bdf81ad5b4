/* SPDX-License-Identifier: MIT */
/*
 * Loads the BPF program that reads Python's frames at a sample. An event gets only a stub, which jumps to the program
 * once there is one: threads inherit what their parent's event has when they start, and most recordings never meet
 * Python. One thread at a time, but as noted.
 */
#ifndef RS_RUNTIME_CPYTHON_BPF_H
#define RS_RUNTIME_CPYTHON_BPF_H

#include "base/error.h"
#include "base/util.h"
#include "runtime/cpython/bpf_maps.h"
#include "runtime/cpython/layout.h"

/* frames.bpf.c, compiled. */
extern const unsigned char rs_cpython_program[];
extern const size_t rs_cpython_program_size;

struct rs_cpython_bpf;

/* Cheap. Fails with EPERM for want of privilege. The message completes "BPF cannot be used, since ". */
struct rs_cpython_bpf *rs_cpython_bpf_new(struct rs_error *error);
/* NULL is fine. */
void rs_cpython_bpf_free(struct rs_cpython_bpf *bpf);

/* Loads the program for the hooks in a mask, which takes tens of milliseconds. Once only. */
int rs_cpython_bpf_load(struct rs_cpython_bpf *bpf, unsigned hooks, struct rs_error *error);
bool rs_cpython_bpf_is_loaded(const struct rs_cpython_bpf *bpf);
/* From now on, a loaded program reads this process and those that it forks. */
bool rs_cpython_bpf_add_process(struct rs_cpython_bpf *bpf, uint32_t pid, const struct rs_cpython_interpreter *python);
/* The same for each process whose program is the file of this interpreter, from its exec. A library is no program. */
void rs_cpython_bpf_add_program(struct rs_cpython_bpf *bpf, const struct rs_cpython_interpreter *python);

/* A number for an event list, or RS_NONE when all are taken. */
uint32_t rs_cpython_bpf_take_list(struct rs_cpython_bpf *bpf);
void rs_cpython_bpf_return_list(struct rs_cpython_bpf *bpf, uint32_t list);

struct rs_cpython_stub {
    enum rs_bpf_hook hook;
    uint32_t list;
    bool follows_tasks;
    int cpu, tid; /* it does nothing elsewhere; -1 for any */
};

/* A descriptor for PERF_EVENT_IOC_SET_BPF, which the caller closes; or -errno. */
int rs_cpython_bpf_stub(struct rs_cpython_bpf *bpf, const struct rs_cpython_stub *stub);

/* A loaded program then writes to this BPF_OUTPUT event, whose descriptor may be closed. -1 takes it away. */
bool rs_cpython_bpf_set_output(struct rs_cpython_bpf *bpf, uint32_t list, int cpu, int fd);
/* How many of its records have found that ring full. Any thread. */
uint64_t rs_cpython_bpf_losses(const struct rs_cpython_bpf *bpf, uint32_t list, int cpu);

#endif
