/* The pool: a scheduler, the threads that serve it, and the manager that decides how many. */
#ifndef FILCH_POOL_POOL_H
#define FILCH_POOL_POOL_H

#include "pool/config.h"
#include "pool/crew.h"
#include "pool/monitor.h"
#include "pool/sweeper.h"
#include "scheduler/thread.h"
#include "trace/trace.h"

struct filch_pool {
    struct scheduler scheduler;
    struct settings settings;

    pthread_mutex_t control_lock; /* for pausing, resizing and closing */
    _Atomic(unsigned) min_workers, max_workers, parallelism;

    pthread_t manager;
    struct crew crew;
    struct monitor monitor;
    struct sweeper sweeper;
    struct traced_pool traced;
};

static inline filch_pool *pool_of(struct scheduler *scheduler)
{
    return container_of(scheduler, filch_pool, scheduler);
}

int pool_default(filch_pool **pool);

/* Replaces a NULL pool with the calling task's, or else the default pool. */
static inline int pool_resolve(const struct thread *thread, filch_pool **pool)
{
    if (likely(*pool))
        return 0;
    if (thread->visit) {
        *pool = pool_of(thread->visit->scheduler);
        return 0;
    }
    filch_pool *found = NULL;
    int error = pool_default(&found);
    *pool = found;
    return error;
}

/* Whether this process is the child of a fork(). */
bool process_was_forked(void);

/* With the control lock, or before the pool is shared. */
void pool_set_bounds(filch_pool *pool, struct bounds bounds);

void *manager_run(void *arg);

#endif
