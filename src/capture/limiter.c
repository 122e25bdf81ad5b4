/* SPDX-License-Identifier: MIT */
#include "capture/limiter.h"

#include "capture/channel.h"

/* Spending is counted in the time that it takes to earn. */
#define TIME_FOR_EACH_COST 100
#define SAVINGS (RS_SECOND / 2)
#define LARGEST_DEBT RS_SECOND

void rs_budget_spend(struct rs_budget *budget, uint64_t now, uint64_t cost)
{
    budget->paid_at = RS_MIN(RS_MAX(budget->paid_at, now) + cost * TIME_FOR_EACH_COST, now + LARGEST_DEBT);
}

bool rs_budget_is_spent(const struct rs_budget *budget, uint64_t now)
{
    return budget->paid_at > now + SAVINGS;
}

uint64_t rs_budget_recovers_at(const struct rs_budget *budget)
{
    return budget->paid_at - RS_MIN(budget->paid_at, SAVINGS / 2);
}

static bool is_running(const struct rs_channel *channel)
{
    return channel->limit.limiter && !channel->limit.stopped;
}

/* The kernel tells of a loss with the ring's next record, and a disabled event writes none. */
static uint64_t whole_until(struct rs_channel *const *channels, size_t count, const struct rs_limiter *limiter)
{
    uint64_t newest = 1, first_full = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        if (channels[i]->limit.limiter != limiter)
            continue;
        newest = RS_MAX(newest, channels[i]->newest);
        if (channels[i]->limit.full_at)
            first_full = RS_MIN(first_full, channels[i]->limit.full_at);
    }
    return RS_MIN(newest, first_full);
}

bool rs_limit_channels(struct rs_channel *const *channels, size_t count, uint64_t now)
{
    for (size_t i = 0; i < count; i++) {
        struct rs_channel_limit *limit = &channels[i]->limit;
        if (!is_running(channels[i]) || !limit->hits || limit->limiter->stopped_at)
            continue;
        rs_budget_spend(&limit->limiter->budget, now, limit->hits * limit->hit_cost);
        limit->hits = 0;
        if (limit->full_at || rs_budget_is_spent(&limit->limiter->budget, now))
            limit->limiter->stopped_at = whole_until(channels, count, limit->limiter);
    }
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        if (is_running(channels[i]) && channels[i]->limit.limiter->stopped_at) {
            any = channels[i]->limit.stopped = true;
            rs_channel_set_state(channels[i], RS_CHANNEL_OFF, NULL);
        }
    }
    return any;
}
