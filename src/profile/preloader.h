/* SPDX-License-Identifier: MIT */
/* A thread that reads symbol tables while samples still arrive. It only saves time, so its failures are silent. */
#ifndef RS_PROFILE_PRELOADER_H
#define RS_PROFILE_PRELOADER_H

#include "symbol/symbolizer.h"

struct rs_preloader;

/* May give NULL, which the other calls accept. `flags` are those of rs_symbolize. */
struct rs_preloader *rs_preloader_new(struct rs_symbolizer *symbolizer, unsigned flags);
/* Drops what has not been started, and waits for the rest. */
void rs_preloader_free(struct rs_preloader *preloader);

/* Any thread. */
void rs_preloader_add(struct rs_preloader *preloader, struct rs_object *object);

#endif
