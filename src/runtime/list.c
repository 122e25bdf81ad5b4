/* SPDX-License-Identifier: MIT */
/* The runtimes that we recognize. */
#include "runtime/cpython/cpython.h"
#include "runtime/hotspot/hotspot.h"
#include "runtime/runtime.h"
#include "runtime/v8/v8.h"

#define MARKERS(...) .markers = ((const char *const[]){__VA_ARGS__, NULL})

static const struct rs_runtime ruby = {
    MARKERS("ruby_init_stack"),
    .cause = "it runs Ruby, whose methods ringside does not show",
    .fix = "use a profiler for Ruby to see them",
};

static const struct rs_runtime php = {
    MARKERS("zend_execute"),
    .cause = "it runs PHP, whose functions ringside does not show",
    .fix = "use a profiler for PHP to see them",
};

static const struct rs_runtime perl = {
    MARKERS("perl_run"),
    .cause = "it runs Perl, whose subroutines ringside does not show",
    .fix = "use a profiler for Perl, such as Devel::NYTProf, to see them",
};

static const struct rs_runtime dotnet = {
    MARKERS("coreclr_initialize"),
    .cause = "it runs .NET, whose methods have names only if it writes a perf map",
    .fix = "start it with DOTNET_PerfMapEnabled=1",
};

static const struct rs_runtime luajit = {
    MARKERS("luaJIT_setmode"),
    .cause = "it runs LuaJIT, whose functions ringside does not show",
    .fix = "use its own profiler, 'luajit -jp', to see them",
};

const struct rs_runtime *const rs_runtime_list[] = {
    &rs_runtime_cpython, &rs_runtime_hotspot, &rs_runtime_v8, &ruby, &php, &perl, &dotnet, &luajit, NULL,
};
