/* SPDX-License-Identifier: MIT */
/* All of libringside: Linux perf events, their counters and their ring buffers. */
#ifndef RINGSIDE_RINGSIDE_H
#define RINGSIDE_RINGSIDE_H

#include <ringside/error.h>
#include <ringside/event.h>
#include <ringside/event_name.h>
#include <ringside/record.h>
#include <ringside/ring.h>
#include <ringside/targets.h>
#include <ringside/version.h>

#endif
