/* How long a thread looks for something before it sleeps.
 *
 * A sleep that ends soon says that a longer spin might have saved it; a long one, that the spin was
 * wasted. Spinning cannot pay when the awaited thread needs this very CPU, and that too makes short
 * sleeps, so a budget that has reached the top without paying starts again from the bottom.
 */
#ifndef FILCH_SLEEP_SPIN_H
#define FILCH_SLEEP_SPIN_H

#include "platform/platform.h"

enum { SPIN_LEAST = -3, SPIN_MOST = 2, SPIN_SHORT_SLEEP = 100 * MICROSECOND };

/* Zeroed, it gives the pool's own figure. */
struct spin {
    int doublings;
    bool paid; /* a spin has succeeded since the last sleep */
};

static inline int64_t spin_budget(const struct spin *spin, int64_t spin_ns)
{
    return spin_ns << (spin->doublings - SPIN_LEAST) >> -SPIN_LEAST;
}

static inline void spin_note_sleep(struct spin *spin, int64_t slept)
{
    if (slept > SPIN_SHORT_SLEEP)
        spin->doublings -= spin->doublings > SPIN_LEAST;
    else if (spin->doublings < SPIN_MOST)
        spin->doublings++;
    else if (!spin->paid)
        spin->doublings = SPIN_LEAST;
    spin->paid = false;
}

/* Burns time without touching shared memory, and returns the time. */
static inline int64_t spin_until(int64_t deadline)
{
    int64_t now;
    while ((now = clock_now()) < deadline)
        cpu_relax();
    return now;
}

#endif
