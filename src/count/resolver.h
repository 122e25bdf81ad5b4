/* SPDX-License-Identifier: MIT */
/* The event parser as the tool uses it: uprobe symbols come from ELF files, and vendor names from libpfm4. */
#ifndef RS_COUNT_RESOLVER_H
#define RS_COUNT_RESOLVER_H

#include <ringside/event_name.h>

/* Free it with rs_event_parser_free. libpfm4 starts only when a name needs it. */
struct rs_event_parser *rs_resolver_parser_new(struct rs_error *error);

/* The offset in the ELF file at `path` of the function `symbol`, raw or demangled. Any thread. */
int rs_resolver_find_symbol(const char *path, const char *symbol, uint64_t *offset, struct rs_error *error);

#endif
