/* Real pools for the checks. */
#ifndef FILCH_TESTS_MODEL_POOLS_H
#define FILCH_TESTS_MODEL_POOLS_H

#include <filch.h>

#include "ledger.h"

static filch_pool *pool;

/* Its threads do not spin, and are asleep when this returns. */
static inline void open_pool(filch_config config)
{
    config.spin_ns = -1;
    if (!config.parallelism)
        config.parallelism = config.max_workers;
    REQUIRE(filch_pool_create(&pool, &config) == 0);
    model_settle();
}

#define OPEN_POOL(...) open_pool((filch_config){__VA_ARGS__})
#define OPEN_FIXED_POOL(workers) OPEN_POOL(.min_workers = (workers), .max_workers = (workers))

static inline void close_pool(void)
{
    REQUIRE(filch_pool_destroy(pool) == 0);
    REQUIRE(model_bytes_in_use() == 0);
}

static inline void submit_item(int number)
{
    REQUIRE(filch_submit(pool, item_run, item_prepare(number)) == 0);
}

static inline void submit_item_in_thread(void *number)
{
    submit_item((int)(intptr_t)number);
}

/* Stays on its thread, calling nothing in filch, until that many items have run. */
static inline void await_items(void *count)
{
    model_await(&items_run, (unsigned)(uintptr_t)count);
}

static inline void *item_result(void *item)
{
    item_run(item);
    return item;
}

#endif
