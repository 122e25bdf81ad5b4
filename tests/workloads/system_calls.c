/* SPDX-License-Identifier: MIT */
/* system_calls N: makes exactly N calls of getppid, all from ask_for_parent, and N writes to `parent`. */
#include <stdlib.h>
#include <unistd.h>

static volatile pid_t parent;

static __attribute__((noinline)) void ask_for_parent(void)
{
    parent = getppid();
}

int main(int argc, char **argv)
{
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--)
        ask_for_parent();
    return 0;
}
