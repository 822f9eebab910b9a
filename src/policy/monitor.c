#include "policy/monitor.h"

/* The newest sample counts for this much, and each older one for three quarters of the next. */
enum { SAMPLE_WEIGHT = 256 };

int64_t observe_cpu_time(struct observation *seen, int64_t cpu_time, int64_t now)
{
    int64_t percent = cpu_time < 0 ? 100 : 100 * (cpu_time - seen->cpu_time) / (now - seen->at + 1);
    if (cpu_time != seen->cpu_time)
        seen->still_since = now;
    if (percent > COMPUTING_PERCENT || now - seen->at > SURE_BLOCK)
        seen->resting_since = now;
    seen->cpu_time = cpu_time;
    seen->at = now;
    return percent > 0 ? percent : 0;
}

bool judge_thread(struct blocking_history *history, struct findings *findings,
                  struct observation *seen, int64_t now)
{
    bool is_known = seen->sighting != SEEN_RESTING;
    if (seen->sighting <= SEEN_RUNNABLE || (!is_known && now - seen->resting_since < SURE_BLOCK)) {
        findings->running++;
        findings->running_children += seen->sighting == SEEN_CHILD_COMPUTING;
        return false;
    }
    bool may_wait_for_pool = seen->sighting != SEEN_ASLEEP;
    bool is_unsure = !is_known || (may_wait_for_pool && findings->some_want_cpu);
    if (is_unsure ? now - seen->still_since >= SURE_BLOCK
                  : may_be_in_long_block(history, seen, now)) {
        history->long_block_at = seen->blocked_at = now;
        return true;
    }
    if (may_wait_for_pool &&
        (findings->some_want_cpu || findings->cpu_percent > COMPUTING_PERCENT)) {
        findings->doubtful++;
        return false;
    }
    if (seen->still_since > seen->blocked_at && now - seen->blocked_at < SURE_BLOCK)
        history->short_block_at = now;
    seen->blocked_at = now;
    findings->blocked++;
    return false;
}

static unsigned rounded_share(unsigned whole, unsigned part, unsigned of)
{
    return (unsigned)(((uint64_t)whole * part + of / 2) / of);
}

bool update_bonus(struct blocking_history *history, const struct findings *findings,
                  unsigned parallelism, bool may_grow, int64_t now)
{
    unsigned asleep = findings->blocked + findings->doubtful, sample = asleep + findings->running;
    bool was_coasting = history->is_coasting;
    if (was_coasting && findings->blocked)
        history->short_block_at = now;
    history->is_coasting = history->bonus && blocks_are_short(history, now) &&
                           findings->cpu_percent < (int64_t)parallelism * COMPUTING_PERCENT;
    if (!blocks_are_short(history, now)) {
        history->bonus = history->blocked_weight = history->computing_weight = 0;
        return false;
    }
    if (!sample || was_coasting)
        return false;
    history->blocked_weight = history->blocked_weight * 3 / 4 + SAMPLE_WEIGHT * asleep / sample;
    history->computing_weight =
        history->computing_weight * 3 / 4 +
        (unsigned)(SAMPLE_WEIGHT * findings->cpu_percent / 100 / findings->holders) +
        SAMPLE_WEIGHT * findings->running_children / sample;

    unsigned before = history->bonus;
    unsigned wanted =
        rounded_share(BONUS_PER_BLOCKED * findings->holders, findings->blocked, sample);
    unsigned fills_cpus =
        rounded_share(parallelism, history->blocked_weight, history->computing_weight + 1);
    if (may_grow && wanted > history->bonus)
        history->bonus = wanted;
    if (history->bonus > fills_cpus)
        history->bonus = fills_cpus;
    return history->bonus > before;
}

int64_t next_poll_interval(int64_t last_interval, int64_t last_cost, bool is_alert, bool is_growing)
{
    int64_t interval = is_growing ? SHORTEST_POLL - last_cost
                       : is_alert ? SHORTEST_POLL
                                  : 2 * last_interval;
    int64_t affordable = is_growing ? last_cost : POLL_COST_MULTIPLE * last_cost;
    return time_min(interval > affordable ? interval : affordable, LONGEST_POLL);
}

int64_t standstill_note(struct standstill *standstill, bool holds, uint64_t progress,
                        int64_t patience, int64_t now)
{
    if (!holds) {
        standstill->since = 0;
        return FILCH_FOREVER;
    }
    if (!standstill->since || progress != standstill->progress)
        *standstill = (struct standstill){now, progress};
    return standstill->since + patience;
}
