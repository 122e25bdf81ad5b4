/* SPDX-License-Identifier: MIT */
#ifndef RS_RUNTIME_CPYTHON_CPYTHON_H
#define RS_RUNTIME_CPYTHON_CPYTHON_H

#include "runtime/runtime.h"

extern const struct rs_runtime rs_runtime_cpython;

#endif
