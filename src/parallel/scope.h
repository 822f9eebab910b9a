/* Scope: where one call of an algorithm runs, and what stops it. */
#ifndef FILCH_PARALLEL_SCOPE_H
#define FILCH_PARALLEL_SCOPE_H

#include "parallel/pool_memory.h"
#include "parallel/sizes.h"
#include "task/call.h"

typedef struct {
    filch_pool *pool;
    filch_group *group;     /* NULL: the scope stops with the calling task */
    bool is_bare;           /* no group and no calling task: only a discard can stop it */
    uint64_t group_born_at; /* changes when the group forgets a cancellation */
    /* The first reason to stop that was seen. It is kept, since a group forgets its own. */
    _Atomic(int) stopped;
} scope;

static inline int read_options(void *ours, size_t our_size, const void *theirs, size_t their_size)
{
    return sized_read(ours, our_size, theirs, their_size) ? 0 : -EINVAL;
}

/* Finds the pool. Returns 0, -EINVAL, or why there is no default pool. */
static inline int scope_open(scope *self, filch_pool *pool, filch_group *group)
{
    filch_pool *groups_pool = group ? pool_of(scheduler_of(&group->record)) : pool;
    const struct thread *thread = thread_self();
    *self = (scope){.pool = groups_pool, .group = group, .is_bare = !group && !thread->visit};
    if (group)
        self->group_born_at = atomic_load_explicit(&group->born_at, memory_order_relaxed);
    if (groups_pool)
        return pool && pool != groups_pool ? -EINVAL : 0;
    return pool_resolve(thread, &self->pool);
}

/* Runs `thunk` in the pool, on behalf of the group if there is one. Returns scope_status. */
int scope_run(scope *self, filch_impl_thunk thunk, void *arg);

/* Under scope_run: 0, or why the work should stop. */
static inline int scope_status(scope *self)
{
    int status = atomic_load_explicit(&self->stopped, memory_order_relaxed);
    if (unlikely(status))
        return status;
    if (self->is_bare && likely(!(scheduler_mode(&self->pool->scheduler) & MODE_DISCARDING)))
        return 0;
    bool cancelled = filch_cancelled();
    status = self->group ? group_status(self->group) : 0;
    /* After the status, whose acquire pairs with the release in group_forget. */
    cancelled |= self->group && self->group_born_at != atomic_load_explicit(&self->group->born_at,
                                                                            memory_order_relaxed);
    if (likely(!status && !cancelled))
        return 0;
    status = status ? status : -ECANCELED;
    atomic_store_explicit(&self->stopped, status, memory_order_relaxed);
    return status;
}

static inline size_t scope_parallelism(const scope *self)
{
    return atomic_load_explicit(&self->pool->parallelism, memory_order_relaxed);
}

#endif
