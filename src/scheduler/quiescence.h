/* Quiescence: every task that was accepted has finished.
 *
 * Tasks share no counter. Each producer counts what it submitted, before it queues it, and a worker
 * adds what it has finished to its producer at the end of each busy period. A reader
 * 1. sums the finished, and then
 * 2. sums the submitted.
 * Any task in the first sum, and any that it submitted, is also in the second. So equal sums mean
 * that nothing was left. Linux's SRCU sums its unlocks and then its locks in the same way.
 *
 * The usual check reads only *open* producers: those of awake workers and of living outside
 * threads. When a worker parks or a thread ends, it moves its counts to the scheduler's totals, and
 * marks in its producer how much has been moved:
 *
 *                  the mover                        a reader
 *     finished     marks, then adds to the total    reads the total, then each count and its mark
 *     submitted    adds to the total, then marks    reads each mark and its count, then the total
 *
 * So a reader that sees a move half done counts too few finished or too many submitted. That can
 * only hide quiescence, and the mover checks again afterwards.
 *
 * The sums read every running thread's memory, which is too much for a crowd (policy/crowd.h) to do
 * between steals. There a worker whose busy period ends leaves the check to a *witness*, any worker
 * that is still busy:
 * 1. It shows that it is no longer busy, and adds what it has finished to its count.
 * 2. It makes a full fence.
 * 3. It looks for a witness, and checks only if there is none.
 * A witness does the same, or simply checks, when its own busy period ends. So the last worker to
 * pass step 2 sees every count and no witness, and it checks.
 */
#ifndef FILCH_SCHEDULER_QUIESCENCE_H
#define FILCH_SCHEDULER_QUIESCENCE_H

#include "scheduler/producer.h"
#include "sync/wait_queue.h"

static inline const void *quiescence_key(const struct scheduler *scheduler)
{
    return &scheduler->moved_finished;
}

/* In a closed pool, periodic timers must have ended too. */
bool quiescence_reached(const struct scheduler *scheduler);
/* For a caller that will not look again. It reads every producer, so no move misleads it. */
bool quiescence_reached_exactly(const struct scheduler *scheduler);
/* Call after anything that may have made the pool quiescent, and a full fence. */
void quiescence_check(struct scheduler *scheduler);
/* The same for a worker that has ended its busy period. It may leave the check to a witness. */
void quiescence_check_or_leave(struct worker *worker);
uint64_t tasks_submitted(const struct scheduler *scheduler);

/* For a producer's owner. Closing ends with quiescence_check. */
void counts_open(struct scheduler *scheduler, struct producer *producer);
void counts_close(struct scheduler *scheduler, struct producer *producer);

/* `producer` is the calling thread's, and open. */
static inline void count_submitted_by(struct producer *producer)
{
    uint64_t before = atomic_load_explicit(&producer->submitted, memory_order_relaxed);
    atomic_store_explicit(&producer->submitted, before + 1, memory_order_relaxed);
}

/* The same; but `producer` may be NULL. */
static inline void count_submitted(struct scheduler *scheduler, struct producer *producer)
{
    if (likely(producer))
        count_submitted_by(producer);
    else
        atomic_fetch_add_explicit(&scheduler->submitted, 1, memory_order_relaxed);
}

/* Takes back the count of a task that was not queued after all. */
void uncount_submitted(struct scheduler *scheduler, struct producer *producer);
/* A full fence and quiescence_check must follow. */
void count_finished(struct scheduler *scheduler, struct producer *producer, uint64_t tasks);
/* Counts a task that was cancelled by a call, not by a worker that came to it. */
void count_cancelled_in_call(struct scheduler *scheduler);

#endif
