/* All that a parallel algorithm needs from the runtime, beside the public API. */
#ifndef FILCH_API_ALGORITHM_H
#define FILCH_API_ALGORITHM_H

#include <filch.h>

#include "base/cancel_epoch.h"
#include "base/loop.h"

/* What one call of an algorithm asks for. */
struct algorithm_options {
    filch_group *group;     /* it stops when this does */
    bool stops_with_caller; /* and when the task or algorithm that called it is cancelled */
    const char *name;       /* may be NULL */
    uintptr_t code;         /* the program's function that it is known by */
};

/* One call of an algorithm: where it runs, and what stops it. */
struct algorithm {
    filch_pool *pool; /* NULL if the default pool cannot be made: the caller then works alone */
    struct algorithm_options options;
    struct frame *home; /* while it runs */
    uint32_t group_resets;
    bool may_stop;
    _Atomic(int) stopped;          /* the first reason to stop that was seen */
    _Atomic(uint64_t) clean_epoch; /* in which there was none */
};

int algorithm_find_pool(struct algorithm *algorithm, filch_pool *pool);

/* Returns 0, or -EINVAL for a group of another pool. It is inline since a copy of the options would
 * stall on the stores that have just made them. */
FORCE_INLINE int algorithm_open(struct algorithm *algorithm, filch_pool *pool,
                                struct algorithm_options options)
{
    algorithm->options = options;
    algorithm->home = nullptr;
    algorithm->may_stop = options.group || options.stops_with_caller;
    atomic_init(&algorithm->stopped, 0);
    atomic_init(&algorithm->clean_epoch, 0);
    return algorithm_find_pool(algorithm, pool);
}

/* For an algorithm that cannot do without its pool: 0, or why there is none. */
int algorithm_require_pool(const struct algorithm *algorithm);

/* Runs `thunk` in the pool, with a fork stack, and returns algorithm_status. Calls nest. */
int algorithm_run(struct algorithm *algorithm, filch_impl_thunk thunk, void *arg);

/* Likewise for a loop, whose code it fills in. `part` tells an algorithm's loops apart. */
int algorithm_run_loop(struct algorithm *algorithm, struct loop *loop, uintptr_t part);

int algorithm_find_status(struct algorithm *algorithm);

/* Under algorithm_run: 0, or why the work should stop. */
static inline int algorithm_status(struct algorithm *algorithm)
{
    if (!algorithm->may_stop ||
        likely(atomic_load_explicit(&cancel_epoch, memory_order_relaxed) ==
                   atomic_load_explicit(&algorithm->clean_epoch, memory_order_relaxed) &&
               !atomic_load_explicit(&algorithm->stopped, memory_order_relaxed)))
        return 0;
    return algorithm_find_status(algorithm);
}

/* For one that may stop. */
void algorithm_stop(struct algorithm *algorithm);

size_t algorithm_parallelism(const struct algorithm *algorithm);

/* Under algorithm_run: makes a group whose tasks see filch_cancelled() once the algorithm stops. */
int algorithm_create_group(struct algorithm *algorithm, filch_group **group);
/* In a task: the fork stack of its worker, or NULL if there is no memory for one. */
filch_impl_stack *task_fork_stack(void);

filch_pool *pool_of_group(const filch_group *group);

/* Memory from the pool's allocator, or from malloc for a NULL pool. Releasing NULL does nothing. */
void *pool_allocate_block(filch_pool *pool, size_t size, size_t alignment);
void pool_release_block(filch_pool *pool, void *block, size_t size);

#endif
