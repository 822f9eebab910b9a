/* Future: a call that keeps its outcome, and tells the futures that depend on it.
 *
 * A *dependant* (a continuation, an all-of, an any-of) has one `input` per source, linked into that
 * source's `listeners`. Ending a future swaps the list for a mark and goes through it; a dependant
 * that this ends in turn goes on a work list, so no chain is ever followed by recursion.
 */
#ifndef FILCH_TASK_FUTURE_H
#define FILCH_TASK_FUTURE_H

#include <filch/future.h>

#include "task/call.h"

#define FUTURE_ENDED ((struct input *)1)

struct filch_future {
    struct call call;
    _Atomic(struct input *) listeners;
    void *result;
    int status;
    _Atomic(uint32_t) visit; /* the last round of future_wait.c to come here; 0 if none has */
};

struct input {
    struct input *next;
    struct dependant *dependant; /* holds a reference while it is listed */
    filch_future *source;        /* holds a reference while the dependant is pinned */
};

struct dependant {
    filch_future future;
    _Atomic(unsigned) pins; /* one until it has ended, and one for each waiter among its inputs */
    size_t count;
    struct input *inputs;
};

struct future_kind {
    struct call_kind call;
    /* NULL unless it is a dependant. True if it has claimed the dependant and set its outcome. */
    bool (*input_ended)(struct input *input);
    bool needs_every_input;
};

#define FUTURE_CALL_KIND(type, run, invoke_fn, end_fn, is_unlimited)                               \
    {                                                                                              \
        .job = CALL_JOB_KIND(run), .size = CALL_KIND_SIZE(type), .holds = 1,                       \
        .ignores_limit = (is_unlimited), .invoke = (invoke_fn), .end = (end_fn),                   \
        .offered = future_wake_waiters                                                             \
    }

void future_end(struct call *call, int status);
void future_wake_waiters(struct call *call);

static inline const struct future_kind *future_kind(const filch_future *future)
{
    return (const struct future_kind *)call_kind(&future->call);
}

static inline bool future_has_ended(const filch_future *future)
{
    /* Pairs with the release in future.c's announce_end. */
    if (atomic_load_explicit(&future->listeners, memory_order_acquire) != FUTURE_ENDED)
        return false;
    annotate_acquire(&future->listeners);
    return true;
}

static inline filch_future *future_init(struct call *call)
{
    filch_future *future = (filch_future *)call;
    atomic_init(&future->listeners, NULL);
    future->result = NULL;
    atomic_init(&future->visit, 0);
    return future;
}

static inline void future_release(filch_future *future, uint32_t refs)
{
    job_release(&future->call.job, worker_here(call_scheduler(&future->call)), refs);
}

/* Starts a prepared dependant, whose inputs have their sources. It needs a reference per input. */
void dependant_start(struct dependant *dependant, struct input *inputs, size_t count);
/* False if its sources have been let go. */
bool dependant_pin(struct dependant *dependant);
void dependant_unpin(struct dependant *dependant);

#endif
