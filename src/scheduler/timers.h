/* Jobs that wait for a time. Any thread adds them to an inbox; the manager keeps the heap.
 *
 *     adder                          manager
 *     push the job                   publish `alarm`, when it will next look
 *     full fence                     full fence
 *     ring if due before `alarm`     empty the inbox once more
 *
 * A cancelled job stays until it is due, or until half of all are cancelled and the heap is swept.
 */
#ifndef FILCH_SCHEDULER_TIMERS_H
#define FILCH_SCHEDULER_TIMERS_H

#include "queue/timer_heap.h"

struct scheduler;

struct timers {
    alignas(CACHE_LINE) _Atomic(struct job *) inbox;
    _Atomic(size_t) count; /* in the inbox and the heap */
    _Atomic(int64_t) alarm;
    _Atomic(size_t) cancelled; /* since the last sweep */
    _Atomic(bool) sweep_requested;
    _Atomic(bool) sweep_planned;
    _Atomic(size_t) in_groups; /* jobs that cancelling a group could make unwanted */

    /* The manager's. */
    alignas(CACHE_LINE) struct timer_heap heap;
    struct job *unsorted; /* those for which the heap had no memory */
    int64_t swept_at;
};

void timers_init(struct timers *timers);
void timers_destroy(struct scheduler *scheduler);

/* Takes over a reference. It ends with a full fence. */
void timers_add(struct scheduler *scheduler, struct job *job);
/* Says that a job among the timers has been claimed. */
void timers_note_cancelled(struct scheduler *scheduler);
/* Has every unwanted job fall due now. */
void timers_request_sweep(struct scheduler *scheduler);

static inline bool timers_are_pending(const struct timers *timers)
{
    return atomic_load_explicit(&timers->count, memory_order_relaxed) != 0;
}

/* For the manager: lets jobs fall due, and returns when to call again. */
int64_t timers_service(struct scheduler *scheduler, int64_t now);

#endif
