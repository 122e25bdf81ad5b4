/* SPDX-License-Identifier: MIT */
/* The kernel takes far longer to print its symbols than a copy takes to read, so each user keeps one. Any thread. */
#ifndef RS_SYMBOL_KALLSYMS_CACHE_H
#define RS_SYMBOL_KALLSYMS_CACHE_H

/*
 * Opens a copy of /proc/kallsyms from this boot with the modules that are loaded now, and first makes it if need be.
 * The descriptor, or -1 when there can be no copy. Its BPF programs and other generated code are out of date.
 */
int rs_kallsyms_cache_open(void);

#endif
