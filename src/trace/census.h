/* The census: the process's pools, in a list that can be walked without a lock.
 *
 *     walker                         whoever removes a pool
 *     raise a side of `walkers`      unlink it
 *     full fence                     full fence
 *     follow the links               see each side of `walkers` at 0
 */
#ifndef FILCH_TRACE_CENSUS_H
#define FILCH_TRACE_CENSUS_H

#include "scheduler/scheduler.h"

/* A pool, as traces and dumps know it. */
struct traced_pool {
    struct scheduler *scheduler;
    const char *name;
    unsigned parallelism;                /* at creation */
    int64_t covered_from, covered_until; /* in ticks since the trace began */
    _Atomic(struct traced_pool *) next;
};

/* These three take turns, under the trace's lock. */
void census_add(struct traced_pool *pool);
void census_remove(struct traced_pool *pool);
void census_clear(void);

/* After a removal, and before the pool is freed. */
void census_await_walkers(void);

/* Oldest first. No pool is freed meanwhile. */
void census_walk(void (*visit)(struct traced_pool *pool, void *context), void *context);

#endif
