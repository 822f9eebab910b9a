/* Policy: what changes when many threads run at once.
 *
 * A cache line serves one writer at a time, so a line that each of n threads touches now and then
 * becomes a queue once n is large. A few threads do best to go straight for their work. Those in a
 * *crowd* spread out instead: they look in random places, pause between looks, and back off from a
 * race that they have lost. Each such time grows with the number of threads that are running.
 *
 * The rows named here are workloads of filch-simulate, at 128 CPUs.
 */
#ifndef FILCH_POLICY_CROWD_H
#define FILCH_POLICY_CROWD_H

#include "platform/platform.h"

/* The model checker sets this lower. */
#ifndef SMALLEST_CROWD
#define SMALLEST_CROWD 4
#endif

enum {
    /* Rows: forks-parked, loop-parked. */
    RECRUITS_PER_FINDER = 2,
    /* Rows: fib, group. */
    PROBES_PER_LOOK = 8,
    LOOK_PAUSE_PER_THREAD = 16,
    /* Row: group, on two sockets. */
    PLENTY_STOLEN = 5,
    SCARCE_PAUSE_PER_THREAD = 80,
    /* Row: fib. */
    FORKS_COMPARED = 16,
    TRAIL_PAUSE_PER_THREAD = 4,
    /* Rows: tasks-1us, group. */
    FIRST_BACKOFF = 250,
    BACKOFF_PER_THREAD = 250,
    /* Row: tasks-1us, at 256 CPUs. */
    LONG_RUN = 16,
    PRODUCER_LEAD_PER_THREAD = 50,
    /* Row: group. */
    FLUSH_DELAY_PER_THREAD = 60,
    /* Rows: fib, sort. A barrier interrupts every thread for a microsecond or more. */
    BARRIER_GAP_PER_THREAD = 200,
    /* After this, a forcer is taken to be frozen and loses its turn. */
    LONGEST_BARRIER_TURN = 1 * MILLISECOND
};

static inline bool is_crowd(int threads)
{
    return threads >= SMALLEST_CROWD;
}

/* Searchers may not far outnumber busy threads, so at most about half are woken in vain. */
static inline bool wants_recruit(int searching, int busy)
{
    return searching <= busy;
}

/* How many of a batch of threads the first of them is to start. Row: forks-cold. */
static inline unsigned starts_to_pass_on(unsigned batch)
{
    return is_crowd((int)batch / 2) ? batch / 2 : 0;
}

/* Idle recruits would only slow a producer that is barely keeping ahead. Row: pipeline. */
static inline bool tasks_call_for_recruits(int64_t left_in_deques)
{
    return left_in_deques >= 4;
}

/* A look costs its victims a cache miss each, so they get rarer as the search goes on. A thief that
 * found few tasks has caught up with their producer, and lets it get ahead. */
static inline int64_t pause_between_looks(int64_t searched_for, bool found_few, int threads)
{
    if (found_few)
        return (int64_t)threads * SCARCE_PAUSE_PER_THREAD;
    return time_min(searched_for / 2, (int64_t)threads * LOOK_PAUSE_PER_THREAD);
}

/* A joiner's look along its trail slows the very threads that it waits for. */
static inline int64_t pause_between_trails(int threads)
{
    return is_crowd(threads) ? (int64_t)threads * TRAIL_PAUSE_PER_THREAD : 0;
}

/* How long a worker may look for more of a group's tasks before it reports those it has run. */
static inline int64_t flush_delay(int threads)
{
    return is_crowd(threads) ? (int64_t)threads * FLUSH_DELAY_PER_THREAD : 0;
}

static inline int64_t gap_between_barriers(int threads)
{
    return (int64_t)threads * BARRIER_GAP_PER_THREAD;
}

/* A number below `bound`, from a linear congruential generator with a stream for each `seed`. */
static inline unsigned random_below(uint64_t *state, unsigned seed, unsigned bound)
{
    *state = *state * UINT64_C(6364136223846793005) + ((seed * UINT64_C(0x9E3779B97F4A7C15)) | 1);
    return (unsigned)((*state >> 32) * bound >> 32);
}

/* Exponential back-off: the loser of a race pauses for a random part of its window. */
static inline unsigned window_after_loss(unsigned window, int threads)
{
    return (unsigned)time_min(2 * window + FIRST_BACKOFF, (int64_t)threads * BACKOFF_PER_THREAD);
}

static inline unsigned window_after_win(unsigned window)
{
    return window / 2;
}

/* Consumers of tiny tasks that have caught up with their producer let it fill a segment. */
static inline unsigned window_near_producer(unsigned run_length, int threads)
{
    return run_length >= LONG_RUN ? (unsigned)threads * PRODUCER_LEAD_PER_THREAD : 0;
}

/* Waking a pool takes a wake-up for each level of the tree, so a spin saves that much more.
 * Row: fib. */
static inline int64_t spin_for_cpus(int64_t spin_for_two, unsigned cpus)
{
    return spin_for_two * (31 - __builtin_clz(cpus));
}

#endif
