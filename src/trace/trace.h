/* The process's trace: which pools it covers, and when their events go to its file. */
#ifndef FILCH_TRACE_TRACE_H
#define FILCH_TRACE_TRACE_H

#include "scheduler/scheduler.h"

/* A pool, as the trace knows it. */
struct traced_pool {
    struct scheduler *scheduler;
    const char *name;
    unsigned parallelism; /* at creation */
    int64_t covered_from; /* in ticks since the trace began */
    struct traced_pool *next;
};

/* Before the pool has threads. The process's first pool starts the trace that FILCH_TRACE asks for.
 */
void trace_attach(struct traced_pool *pool, struct scheduler *scheduler, const char *name,
                  unsigned parallelism);
/* Once no thread is in the pool: writes its events, and frees its logs. */
void trace_detach(struct traced_pool *pool);

#endif
