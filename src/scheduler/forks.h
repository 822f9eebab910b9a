/* Forks as the scheduler sees them: giving them a stack, stealing them, and running them.
 *
 * queue/fork_stack.h has the protocol and its terms. A thief gets at a private fork in two steps:
 * 1. It *asks* the owner, which exposes some forks at its next fork or join, and notifies the pool.
 * 2. If the owner does not answer, the thief *forces*: it exposes the forks itself, at the cost of
 *    a process-wide barrier.
 *
 * The kernel runs barriers one at a time, and each interrupts every running thread. So in a crowd
 * (policy/crowd.h) thieves take turns, with a gap until `next_barrier_at`. The one whose turn it is
 * forces every stack that has not answered, with one barrier. The others fail at once.
 *
 * Such a failure strands no fork. A stack that may hold one is not quiet, and so counts as queued
 * work. The last searcher sees it as it parks, and a worker is woken to try again (sync/idle.h).
 * A joiner does not park while such a stack is on its trail (scheduler/join.c).
 */
#ifndef FILCH_SCHEDULER_FORKS_H
#define FILCH_SCHEDULER_FORKS_H

#include "scheduler/notify.h"

/* Calls `thunk` on the worker's fork stack. Without a worker, or memory for its stack, the forks
 * are nobody's to steal. */
void forks_call(struct worker *worker, filch_impl_thunk thunk, void *payload);
/* The same, on a new stack of its own. */
void forks_call_alone(filch_impl_thunk thunk, void *payload);

/* Call with the outcome of each settle. */
static inline void forks_settled(struct worker *worker, enum settled outcome)
{
    if (outcome != SETTLED_PUBLIC)
        return;
    /* Orders the fork stack's word before the idle word; pairs with the fence in idle.c. */
    fence_after_rmw();
    notify_forks(worker);
}

/* A steal is a handful of cache misses. This lets them overlap. */
static inline void forks_prefetch(const struct worker *thief, const struct worker *victim)
{
    uint32_t top = fork_stack_state(&victim->forks).top;
    if (thief->local.searcher.is_counted)
        prefetch_to_write(&thief->scheduler->idle.word, 0);
    prefetch_to_write(&victim->forks.word, 0);
    prefetch_to_write(victim->forks.slots, top * sizeof(filch_impl_slot));
    prefetch_to_read(&victim->root_frame, 0);
}

/* NULL if another thread was first. forks_run_stolen must follow. */
filch_impl_slot *forks_steal(struct worker *thief, struct worker *victim);
/* The same; but with no fork public it asks for one, or forces if it has asked before. */
filch_impl_slot *forks_insist(struct worker *thief, struct worker *victim);
void forks_run_stolen(struct worker *thief, const struct worker *victim, filch_impl_slot *slot);

/* These force one stack, or every stack that needs it. In a crowd both take a turn instead. False
 * if no stack needed it, it was not the thief's turn, or the barrier failed. */
bool forks_force(struct worker *thief, struct fork_stack *victim);
bool forks_force_all(struct worker *thief);

#endif
