/* Policy: how long a thread looks for something before it sleeps.
 *
 * Nothing in this folder reads a clock or shared memory, and no promise but promptness depends on
 * it. Each threshold names the row of filch-bench that justifies it.
 *
 * A sleep that ends soon says that a longer spin might have saved it; a long one, that the spin was
 * wasted. Spinning cannot pay when the awaited thread needs this very CPU, and that too makes short
 * sleeps, so a budget that has reached the top without paying starts again from the bottom.
 */
#ifndef FILCH_POLICY_SPIN_H
#define FILCH_POLICY_SPIN_H

#include "platform/platform.h"

enum {
    /* About what a sleep and a wake-up cost. Rows: latency, bursts; trickle for the CPU. */
    DEFAULT_SPIN = 10 * MICROSECOND,
    SPIN_LEAST_DOUBLINGS = -3,
    SPIN_MOST_DOUBLINGS = 2,
    SPIN_SHORT_SLEEP = 100 * MICROSECOND,
    /* When the pool fills the CPUs, a searcher may be sitting on its producer's. Row: crowding. */
    SEARCHER_YIELDS_AFTER = 1 * MICROSECOND
};

/* Zeroed, it gives the pool's own figure. */
struct spin_history {
    int doublings;
    bool paid; /* a spin has succeeded since the last sleep */
};

static inline int64_t spin_budget(const struct spin_history *history, int64_t spin_ns)
{
    return spin_ns << (history->doublings - SPIN_LEAST_DOUBLINGS) >> -SPIN_LEAST_DOUBLINGS;
}

static inline void spin_note_sleep(struct spin_history *history, int64_t slept)
{
    if (slept > SPIN_SHORT_SLEEP)
        history->doublings -= history->doublings > SPIN_LEAST_DOUBLINGS;
    else if (history->doublings < SPIN_MOST_DOUBLINGS)
        history->doublings++;
    else if (!history->paid)
        history->doublings = SPIN_LEAST_DOUBLINGS;
    history->paid = false;
}

#endif
