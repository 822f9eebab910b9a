/* Memory for objects that may outlive their pool. A group keeps what is left of a pool alive, so an
 * empty one serves as the hold. */
#ifndef FILCH_PARALLEL_POOL_MEMORY_H
#define FILCH_PARALLEL_POOL_MEMORY_H

#include "api/algorithm.h"

typedef struct {
    filch_pool *pool;
    filch_group *anchor;
} pool_hold;

/* Holds the pool, and allocates the object that is to keep `*hold`. NULL, with `*error`, if not. */
void *pool_hold_allocate(filch_pool *pool, size_t size, pool_hold *hold, int *error);
void pool_hold_free(pool_hold hold, void *object, size_t size);

#endif
