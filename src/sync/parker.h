/* Parker: lets one thread sleep until another releases it.
 *
 * state: EMPTY -> PARKED (owner only), any -> NOTIFIED (anyone), any -> EMPTY (owner only).
 * Both sides change state by read-modify-write, so whichever comes second sees the first:
 * the owner skips the sleep, or the releaser makes the futex call.
 */
#ifndef FILCH_SYNC_PARKER_H
#define FILCH_SYNC_PARKER_H

#include "platform/platform.h"

enum { PARKER_EMPTY, PARKER_PARKED, PARKER_NOTIFIED };

struct parker {
    _Atomic(uint32_t) state;
};

/* Uses up one release, past or future. False if the deadline came first. */
static inline bool parker_wait(struct parker *parker, int64_t deadline)
{
    uint32_t empty = PARKER_EMPTY;
    if (atomic_compare_exchange_strong_explicit(&parker->state, &empty, PARKER_PARKED,
                                                memory_order_relaxed, memory_order_relaxed))
        while (futex_wait(&parker->state, PARKER_PARKED, deadline) &&
               atomic_load_explicit(&parker->state, memory_order_relaxed) == PARKER_PARKED)
            continue;
    /* Pairs with the release in parker_release. */
    return atomic_exchange_explicit(&parker->state, PARKER_EMPTY, memory_order_acquire) ==
           PARKER_NOTIFIED;
}

static inline void parker_release(struct parker *parker)
{
    /* Publishes the reason for the release; pairs with the acquire in parker_wait. */
    if (atomic_exchange_explicit(&parker->state, PARKER_NOTIFIED, memory_order_release) ==
        PARKER_PARKED)
        futex_wake(&parker->state);
}

#endif
