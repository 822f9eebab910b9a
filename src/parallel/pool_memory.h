/* Memory from a pool's allocator. */
#ifndef FILCH_PARALLEL_POOL_MEMORY_H
#define FILCH_PARALLEL_POOL_MEMORY_H

#include "base/memory.h"
#include "task/call.h"

static inline void *pool_allocate_block(filch_pool *pool, size_t size, size_t alignment)
{
    return memory_allocate_aligned(&pool->scheduler.options.allocator, size, alignment);
}

/* NULL does nothing. */
static inline void pool_release_block(filch_pool *pool, void *block, size_t size)
{
    memory_release(&pool->scheduler.options.allocator, block, size);
}

/* For objects that may outlive their pool. A group keeps what is left of a pool alive, so an empty
 * one serves as the hold. */
typedef struct {
    filch_pool *pool;
    filch_group *anchor;
} pool_hold;

/* Holds the pool, and allocates the object that is to keep `*hold`. NULL, with `*error`, if not. */
void *pool_hold_allocate(filch_pool *pool, size_t size, pool_hold *hold, int *error);
void pool_hold_free(pool_hold hold, void *object, size_t size);

#endif
