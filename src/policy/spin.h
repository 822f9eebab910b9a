/* Policy: how long a thread looks for something before it sleeps.
 *
 * Nothing in this folder reads a clock or shared memory, and no promise but promptness depends on
 * it. Each threshold names the row of filch-bench that justifies it.
 *
 * A *gap* is a time with nothing to do. Spinning through one *pays* if it is no longer than a sleep
 * would cost, or if it spares a thread that waits for the result a twentieth of the gap. A thread
 * spins for twice the longest of the last four gaps that would have paid, whether or not it did
 * spin through them. So tasks that nobody waits for earn next to no spin, and the pause between two
 * frames does not spoil what was learnt within one.
 */
#ifndef FILCH_POLICY_SPIN_H
#define FILCH_POLICY_SPIN_H

#include "platform/platform.h"

enum {
    /* The CPU time of a sleep and its wake-up. Rows: latency-hot; stream for the CPU. */
    SLEEP_COST = 10 * MICROSECOND,
    /* What a wake-up delays the work by, the waker's part included. Rows: bursts, loop-gaps. */
    WAKE_DELAY = 24 * MICROSECOND,
    GAP_PER_SAVING = 20,
    LEAST_SPIN = 1 * MICROSECOND,
    LONGEST_SPIN = 2 * GAP_PER_SAVING * WAKE_DELAY,
    GAPS_REMEMBERED = 4,

    /* A waiter holds a permit that others could use, so it takes its wait as worth only this much.
     * Rows: future-round-trip, loop-nested. */
    WAIT_SAVING = 3 * MICROSECOND,
    /* Waiters leave their mark at most this often, so that they seldom write a shared line. */
    WAIT_MARK_INTERVAL = 50 * MICROSECOND,
    /* So many tasks in a row are a burst, which is taken to be awaited. Row: bursts. */
    BURST_TASKS = 8,
    /* A worker that is busy for one part in this many is serving a load, and spinning adds little
     * to its CPU time. It judges by about so many busy periods. Row: requests. */
    LOADED_FRACTION = 4,
    LOAD_PERIODS = 64,

    /* A step of a spin that lasts this long has lost the CPU to a thread that wants it. A sleeper
     * would get it back sooner, so for many times as long no spin outlasts SLEEP_COST. Row:
     * crowding. */
    CPU_LOST = 500 * MICROSECOND,
    RESTRAINT_MULTIPLE = 32,
    LONGEST_RESTRAINT = 100 * MILLISECOND,

    /* A long spin offers its CPU now and then. If a short one did, two threads that wait for each
     * other could share a CPU for milliseconds, beside a free one. Row: future-round-trip. */
    FIRST_OFFER = 100 * MICROSECOND,

    /* When the pool fills the CPUs, a searcher may be sitting on its producer's. Row:
       busy-neighbour. */
    SEARCHER_YIELDS_AFTER = 1 * MICROSECOND
};

static_assert(LONGEST_SPIN < (int)MILLISECOND, "docs/guarantees.md promises it");

/* A pool's setting is the time that the user chose, or this. It spins for `usual` where gaps are
 * short. */
static inline int64_t spin_learnt(int64_t usual)
{
    return -usual;
}

static inline bool spin_is_learnt(int64_t setting)
{
    return setting < 0;
}

static inline bool spin_has_lost_cpu(int64_t step)
{
    return step >= CPU_LOST;
}

static inline int64_t spin_restraint(int64_t lost)
{
    return time_min(lost, LONGEST_RESTRAINT / RESTRAINT_MULTIPLE) * RESTRAINT_MULTIPLE;
}

/* Short gaps come in crowds, so they are kept apart. Zeroed, it has just seen one. */
struct spin_history {
    int32_t long_gaps[GAPS_REMEMBERED]; /* 0 for one that did not pay */
    unsigned next;
    unsigned since_short_gap; /* long ones */
};

/* `awaited` is how much of the work after the gap some thread waited for. */
static inline void spin_note_gap(struct spin_history *history, int64_t gap, int64_t awaited)
{
    if (gap <= SLEEP_COST) {
        history->since_short_gap = 0;
        return;
    }
    bool pays = gap <= GAP_PER_SAVING * time_min(awaited, WAKE_DELAY);
    history->long_gaps[history->next++ % GAPS_REMEMBERED] = pays ? (int32_t)gap : 0;
    history->since_short_gap += history->since_short_gap < GAPS_REMEMBERED;
}

static inline int64_t spin_budget(const struct spin_history *history, int64_t setting)
{
    if (!spin_is_learnt(setting))
        return setting;
    int64_t budget = history->since_short_gap < GAPS_REMEMBERED ? -setting : LEAST_SPIN;
    for (size_t i = 0; i < GAPS_REMEMBERED; i++)
        if (budget < 2 * (int64_t)history->long_gaps[i])
            budget = 2 * (int64_t)history->long_gaps[i];
    return budget;
}

/* A worker's gaps. What one was worth is known only when the work after it is done. */
struct idle_history {
    struct spin_history gaps;
    int64_t began, ended; /* the last gap; `ended` is 0 while it lasts */
    int64_t found_at;     /* when the work after it began */
    int64_t called_at;    /* when the worker was last woken */
    int64_t busy, idle;   /* of late, with the weight of LOAD_PERIODS */
    int64_t lingered;     /* spun already, for a loop that did not come */
};

/* The time that waking takes is no part of the gap. */
static inline void idle_note_wake(struct idle_history *history, int64_t called_at)
{
    history->called_at = called_at;
}

static inline void idle_note_work(struct idle_history *history, int64_t now)
{
    history->found_at = now;
    history->ended = history->called_at > history->began ? history->called_at : now;
}

/* Call as a search begins, with what is known of the last busy period. Returns the budget. */
static inline int64_t idle_note_search(struct idle_history *history, int64_t setting,
                                       bool was_awaited, uint64_t tasks, int64_t now)
{
    if (history->ended) {
        int64_t gap = history->ended - history->began;
        history->busy +=
            time_min(now - history->found_at, LONGEST_SPIN) - history->busy / LOAD_PERIODS;
        history->idle += time_min(gap, LONGEST_SPIN) - history->idle / LOAD_PERIODS;
        bool is_loaded = history->busy * (LOADED_FRACTION - 1) >= history->idle;
        spin_note_gap(&history->gaps, gap,
                      was_awaited || tasks >= BURST_TASKS || is_loaded ? WAKE_DELAY : 0);
        history->began = now - history->lingered;
        history->ended = 0;
    }
    int64_t budget = spin_budget(&history->gaps, setting) - history->lingered;
    history->lingered = 0;
    return budget > 0 ? budget : 0;
}

#endif
