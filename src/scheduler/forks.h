/* Forks as the scheduler sees them: their memory, stealing them, and waiting for a stolen one. */
#ifndef FILCH_SCHEDULER_FORKS_H
#define FILCH_SCHEDULER_FORKS_H

#include "scheduler/worker.h"

/* Calls `thunk` on the worker's fork stack. Without a worker, or memory for its stack, the forks
 * are nobody's to steal. */
void forks_call(struct worker *worker, filch_impl_thunk thunk, void *payload);

/* Gives back the pages of an empty stack that has been deep. */
void forks_trim(struct fork_stack *stack);
void forks_release(struct fork_stack *stack);

/* A steal is a handful of cache misses. This lets them overlap. */
static inline void forks_prefetch(const struct worker *thief, const struct worker *victim)
{
    uint32_t top = fork_stack_state(&victim->forks).top;
    prefetch_to_write(&thief->scheduler->idle.word, 0);
    prefetch_to_write(&victim->forks.word, 0);
    prefetch_to_write(victim->forks.slots, top * sizeof(filch_impl_slot));
    prefetch_to_read(&victim->root_context, 0);
}

/* NULL if another thread was first. forks_run_stolen must follow. */
filch_impl_slot *forks_steal(struct worker *thief, struct worker *victim);
void forks_run_stolen(struct worker *thief, const struct worker *victim, filch_impl_slot *slot);
/* Runs one of the victim's forks if it can; otherwise asks for one, or forces if it has asked. */
void forks_relieve(struct worker *thief, struct worker *victim);

/* Exposes the private forks of silent owners. False if there were none, or no barrier to be had. */
bool forks_force(struct worker *thief, struct fork_stack *victim);
bool forks_force_all(struct worker *thief);

/* join.c */

/* Like scheduler_announce, for forks: a parked joiner may be the one to take them. */
void forks_announce(struct scheduler *scheduler);
/* Waits for the stolen slot at the head of the worker's stack, running
 * its descendants meanwhile. */
void forks_await_stolen(struct worker *worker);

/* Call with the outcome of each settle. */
static inline void forks_settled(struct worker *worker, enum settled outcome)
{
    if (outcome != SETTLED_PUBLIC)
        return;
    /* Orders the fork stack's word before the idle word; pairs with the fence in idle.c. */
    fence_after_rmw();
    forks_announce(worker->scheduler);
}

#endif
