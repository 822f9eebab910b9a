/* What pool/spawning.c and pool/retiring.c share. */
#ifndef FILCH_POOL_THREAD_TABLE_H
#define FILCH_POOL_THREAD_TABLE_H

#include "pool/pool.h"

static inline struct thread_counts *counts_of(filch_pool *pool)
{
    return &pool_scheduler(pool)->threads;
}

static inline unsigned load(const _Atomic(unsigned) *number)
{
    return atomic_load_explicit(number, memory_order_relaxed);
}

static inline unsigned worker_count(filch_pool *pool)
{
    return table_count(&pool_scheduler(pool)->workers);
}

static inline struct pool_worker *pool_worker_at(filch_pool *pool, unsigned index)
{
    return pool_worker_of(worker_at(pool_scheduler(pool), index));
}

/* Whether each thread of every batch has been started or refused. */
static inline bool threads_are_settled(filch_pool *pool)
{
    /* Pairs with the release in start_batch. */
    if (atomic_load_explicit(&pool->threads.unsettled, memory_order_acquire))
        return false;
    annotate_acquire(&pool->threads.unsettled);
    return true;
}

/* The last thing that a worker's thread does. */
void threads_leave(struct pool_worker *self);
/* For the manager. The second returns when to call again, at the latest. */
void threads_count_finished(filch_pool *pool);
int64_t threads_retire(filch_pool *pool, int64_t now);

#endif
