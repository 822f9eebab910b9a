/* Quiescence: every task that was accepted has finished.
 *
 * Tasks share no counter. Each port counts what it submitted, and each worker publishes what it has
 * finished when a stint ends. The finished are summed first: any task among them, and any that it
 * submitted, is then also in the second sum, so equal sums mean that nothing was left.
 */
#ifndef FILCH_SCHEDULER_QUIESCENCE_H
#define FILCH_SCHEDULER_QUIESCENCE_H

#include "scheduler/scheduler.h"
#include "sleep/lot.h"

static inline const void *quiescence_key(const struct scheduler *scheduler)
{
    return &scheduler->workers;
}

/* In a closed pool, periodic timers must have ended too. */
bool quiescence_reached(const struct scheduler *scheduler);

/* Call after anything that may have made the pool quiescent, and a full fence. */
static inline void quiescence_check(const struct scheduler *scheduler)
{
    if (lot_has_waiters(quiescence_key(scheduler)) && quiescence_reached(scheduler))
        lot_wake(quiescence_key(scheduler));
}

/* False if the timeout came first. */
bool quiescence_await(struct scheduler *scheduler, int64_t timeout);

/* Counts a task that was cancelled by a call, not by a worker that came to it. */
void quiescence_count_cancelled(struct scheduler *scheduler);

#endif
