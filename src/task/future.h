/* Future: a task that keeps its outcome, and tells the futures that depend on it.
 *
 * A *dependant* (a continuation, an all-of, an any-of) has one `input` per source, linked into that
 * source's `listeners`. Ending a future swaps the list for a mark and goes through it. A dependant
 * that this ends in turn goes on a work list, so no chain is ever followed by recursion.
 *
 * A dependant that ends early leaves its inputs in the lists of sources that have not ended. When
 * half of a list is such, it is *pruned*: the pruner takes the whole list, drops those inputs and
 * puts the rest back. If the source has ended meanwhile, the pruner tells them itself.
 */
#ifndef FILCH_TASK_FUTURE_H
#define FILCH_TASK_FUTURE_H

#include <filch/future.h>

#include "scheduler/thread.h"
#include "task/task.h"

#define FUTURE_ENDED ((struct input *)1)

struct filch_future {
    struct task task;
    _Atomic(struct input *) listeners;
    void *result;
    int status;
    _Atomic(uint32_t) round; /* the last of future_wait.c's rounds to come here; 0 if none has */
    _Atomic(int) ends_before_pruning;
};

struct filch_timer {
    filch_future future;
    int64_t period;
};

struct input {
    struct input *next;
    struct dependant *dependant; /* with a place reference while it is listed */
    filch_future *source;        /* with a handle reference while the dependant is pinned */
};

struct dependant {
    filch_future future;
    _Atomic(unsigned) pins;    /* one until it has ended, and one for each walk among its inputs */
    _Atomic(unsigned) missing; /* inputs that have not ended */
    size_t count;
    struct input *inputs;
};

static inline bool future_has_ended(const filch_future *future)
{
    /* Pairs with the release in future.c's publish_end. */
    if (atomic_load_explicit(&future->listeners, memory_order_acquire) != FUTURE_ENDED)
        return false;
    annotate_acquire(&future->listeners);
    return true;
}

static inline filch_future *future_init(struct task *task)
{
    filch_future *future = (filch_future *)task;
    atomic_init(&future->listeners, nullptr);
    future->result = nullptr;
    atomic_init(&future->round, 0);
    atomic_init(&future->ends_before_pruning, 0);
    return future;
}

static inline void future_release(filch_future *future, uint64_t refs)
{
    task_release(&future->task, worker_here(task_scheduler(&future->task)), refs);
}

/* A task's failure must never look like a wait's own time-out. */
static inline int failure_of(int error)
{
    return error == -ETIMEDOUT ? -FILCH_EEXPIRED : error;
}

/* For whoever has claimed it, once `done` has run. */
void future_end(filch_future *future, int status);
/* Claims and ends a promise's future. False if it was claimed before. */
bool promise_keep(filch_future *future, void *result, int status);

/* Starts a prepared dependant, whose inputs have their sources. */
void dependant_start(struct dependant *dependant, struct input *inputs, size_t count);
/* False if its sources have been let go. */
bool dependant_pin(struct dependant *dependant);
void dependant_unpin(struct dependant *dependant);

/* future_wait.c. `helps` lets a thread run the tasks that the future needs, in the pools that it is
 * in. Returns 0 once the future has ended, or -ETIMEDOUT, -EDEADLK or -ESHUTDOWN. */
int future_await(filch_future *future, bool helps, int64_t deadline);

#endif
