/* What belongs to the process: the default pool, and what happens at fork(). */
#ifndef FILCH_API_PROCESS_H
#define FILCH_API_PROCESS_H

#include "scheduler/thread.h"

/* NULL, with `*error`, if it cannot be made. */
struct scheduler *default_scheduler(int *error);

/* Finds the pool that a call means: the one given, the calling task's, or else the default pool. */
static inline int resolve_pool(const struct thread *thread, filch_pool *pool,
                               struct scheduler **scheduler)
{
    if (likely(pool || thread->context)) {
        *scheduler = pool ? pool_scheduler(pool) : thread->context->scheduler;
        return 0;
    }
    int error;
    *scheduler = default_scheduler(&error);
    return *scheduler ? 0 : error;
}

/* Replaces a NULL pool with the group's, if there is a group. -EINVAL if the two disagree. */
static inline int pool_for_group(filch_pool **pool, filch_group *group)
{
    filch_pool *groups_pool = group ? pool_of(scheduler_of((struct record *)(void *)group)) : *pool;
    if (*pool && *pool != groups_pool)
        return -EINVAL;
    *pool = groups_pool;
    return 0;
}

#endif
