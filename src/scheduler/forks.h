/* Forks as the scheduler sees them: giving them a stack, stealing them, and running them. */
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

/* Exposes the private forks of silent owners. False if there were none, or no barrier to be had.
 *
 * The kernel runs barriers one at a time, and each interrupts every running thread. So in a crowd
 * one forcer at a time takes a turn, and forces each stack that has left a request unanswered. The
 * others are refused, and wait for nothing. That strands no fork: its stack is not quiet, so the
 * last searcher cannot stay parked, nor can a joiner park, and they come back for a later turn. */
bool forks_force(struct worker *thief, struct fork_stack *victim);
bool forks_force_all(struct worker *thief);

#endif
