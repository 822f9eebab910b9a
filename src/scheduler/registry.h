/* The registry: the pools of the process, and each outside thread's producers in them.
 *
 * The list is changed under a lock, and may be walked without one, in a read section. A thread that
 * ends goes through it to give its producers back.
 */
#ifndef FILCH_SCHEDULER_REGISTRY_H
#define FILCH_SCHEDULER_REGISTRY_H

#include "scheduler/thread.h"

/* Returns 0 or a negative errno value. */
int registry_add(struct scheduler *scheduler);
/* Harmless if it was never added. No walk is looking at the pool once this returns. */
void registry_remove(struct scheduler *scheduler);
/* Oldest first, and without those inherited across fork(). It is safe in a signal handler. */
void registry_walk(void (*visit)(struct scheduler *scheduler, void *context), void *context);

void registry_before_fork(void);
/* In the child, every pool becomes an orphan, and the thread an outsider. */
void registry_after_fork(bool in_child);

/* The outside thread's producer, if it has used it lately; otherwise NULL. */
static inline struct producer *producer_at_hand(const struct thread *thread,
                                                const struct scheduler *scheduler)
{
    const struct known_producer *known = &thread->producers[scheduler->id % KNOWN_PRODUCERS];
    return likely(known->scheduler_id == scheduler->id) ? known->producer : nullptr;
}

struct producer *producer_find(struct scheduler *scheduler);

/* NULL if the calling outside thread has none, and the pool has stopped or is out of memory. */
static inline struct producer *producer_of_thread(struct thread *thread,
                                                  struct scheduler *scheduler)
{
    struct producer *producer = producer_at_hand(thread, scheduler);
    return likely(producer) ? producer : producer_find(scheduler);
}

#endif
