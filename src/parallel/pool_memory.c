#include "parallel/pool_memory.h"

void *pool_hold_allocate(filch_pool *pool, size_t size, pool_hold *hold, int *error)
{
    *error = filch_group_create_with(pool, &hold->anchor, &(filch_group_options){.detached = true});
    if (*error)
        return nullptr;
    hold->pool = pool_of_group(hold->anchor);
    void *object = pool_allocate_block(hold->pool, size, CACHE_LINE);
    if (!object) {
        filch_group_destroy(hold->anchor);
        *error = -ENOMEM;
    }
    return object;
}

void pool_hold_free(pool_hold hold, void *object, size_t size)
{
    pool_release_block(hold.pool, object, size);
    filch_group_destroy(hold.anchor);
}
