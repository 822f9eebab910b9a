#include "delays.h"

#include <errno.h>
#include <sched.h>
#include <time.h>

#include "tally.h"

void delay_perhaps(unsigned site);

static tally salt, odds_anywhere, odds_when_picked, delays_left, threads_seen;

int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * SECONDS + now.tv_nsec;
}

void sleep_ns(int64_t span)
{
    nanosleep(
        &(struct timespec){.tv_sec = (time_t)(span / SECONDS), .tv_nsec = (long)(span % SECONDS)},
        nullptr);
}

void delays_plan(dice *d)
{
    tally_set(&salt, below(d, INT32_MAX));
    tally_set(&odds_anywhere, 64L * magnitude(d, 10));
    tally_set(&odds_when_picked, magnitude(d, 5));
    tally_set(&delays_left, one_in(d, 5) ? 0 : 300);
}

void delays_stop(void)
{
    tally_set(&delays_left, 0);
}

void delay(dice *d)
{
    int saved = errno;
    if (one_in(d, 8))
        sched_yield();
    else if (one_in(d, 2))
        sleep_ns((int64_t)magnitude(d, 8) * MICROSECONDS);
    else
        for (int64_t end = now_ns() + (int64_t)magnitude(d, 5) * MICROSECONDS; now_ns() < end;)
            continue;
    errno = saved;
}

void delay_perhaps(unsigned site)
{
    enum { SITES_PER_PICK = 32 };
    static thread_local dice own;
    if (tally_get(&delays_left) <= 0)
        return;
    if (!own.state)
        own.state = scramble((uint64_t)tally_add(&threads_seen, 1) + 1);
    bool picked = scramble(site + (uint64_t)tally_get(&salt)) % SITES_PER_PICK == 0;
    if (one_in(&own, (unsigned)tally_get(picked ? &odds_when_picked : &odds_anywhere))) {
        tally_add(&delays_left, -1);
        delay(&own);
    }
}
