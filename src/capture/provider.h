/* SPDX-License-Identifier: MIT */
/*
 * A capability that adds records to a session: it plans events of its own, which get a channel and rings of their own,
 * or brings another sort of channel. Embed the struct, and list it in rs_plan_settings.providers. It outlives the
 * session.
 */
#ifndef RS_CAPTURE_PROVIDER_H
#define RS_CAPTURE_PROVIDER_H

#include "capture/event_channel.h"

struct rs_header;
struct rs_plan;
struct rs_session;
struct rs_task;

/* Each may be NULL. All but the two that edit run on the session's thread. */
struct rs_provider_ops {
    /* Adds its events with rs_plan_provide. The plan has the measured ones by now. */
    int (*plan)(struct rs_provider *provider, struct rs_plan *plan, const struct rs_capture_target *target,
                struct rs_error *error);
    /*
     * Every planned event is open and mapped, and nothing is sampled yet. `channel` has the provider's events, or is
     * NULL if it planned none. Other channels can be given to rs_session_drain's result.
     */
    int (*open)(struct rs_provider *provider, struct rs_session *session, struct rs_event_channel *channel,
                struct rs_error *error);
    /*
     * Under the drain's lock, on any thread, and it must not block: may rewrite a sample of its event number `event`,
     * in RS_RECORD_MAX_SIZE bytes of room, even into a record of another of the header's events. False drops it.
     */
    bool (*edit)(struct rs_provider *provider, size_t event, const struct rs_layout *layout,
                 struct perf_event_header *sample);
    /* Adds its notes to the header of a file that is being finished. */
    int (*annotate)(struct rs_provider *provider, struct rs_header *header, struct rs_error *error);
    /*
     * On the stage's thread, once a sample's whole stack is known: may give it another address and another chain, which
     * must last until the next call.
     */
    void (*edit_chain)(struct rs_provider *provider, const struct rs_task *task, struct rs_sample *sample);
};

struct rs_provider {
    const struct rs_provider_ops *ops;
    bool has_small_records; /* and so needs less of a ring */
    bool has_long_bursts;   /* a small ring then gives it smaller stack copies, to last until the drain gets a CPU */
};

#endif
