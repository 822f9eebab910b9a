#include "support/pools.h"

filch_pool *make_pool(const filch_config *config)
{
    filch_pool *pool;
    REQUIRE_OK(filch_pool_create(&pool, config));
    return pool;
}

filch_pool *fixed_pool(unsigned workers)
{
    return POOL(.min_workers = workers, .max_workers = workers, .parallelism = workers);
}

void settle(filch_pool *pool)
{
    REQUIRE_OK(filch_pool_wait(pool, FILCH_FOREVER));
}

filch_stats stats_of(filch_pool *pool)
{
    filch_stats stats;
    REQUIRE_OK(filch_pool_stats(pool, &stats));
    return stats;
}

void occupy(filch_pool *pool, gate *closed, int workers)
{
    int expected = closed->arrived + workers;
    submit_many(pool, gate_pass, closed, workers);
    WAIT_UNTIL(closed->arrived == expected);
}

void submit_many(filch_pool *pool, filch_fn fn, void *arg, int count)
{
    for (int i = 0; i < count; i++)
        REQUIRE_OK(filch_submit(pool, fn, arg));
}

void run_on_worker(filch_pool *pool, filch_fn fn, void *arg)
{
    REQUIRE_OK(filch_submit(pool, fn, arg));
    settle(pool);
}

static void replace_by_fib(void *number)
{
    long *n = number;
    if (*n < 2)
        return;
    long a = *n - 1;
    long b = *n - 2;
    filch_join(replace_by_fib, &a, replace_by_fib, &b);
    *n = a + b;
}

long fib_by_joins(filch_pool *pool, int n)
{
    long number = n;
    filch_run(pool, replace_by_fib, &number);
    return number;
}

void gate_pass_declared(void *closed)
{
    filch_blocking_begin();
    gate_pass(closed);
    filch_blocking_end();
}

void do_nothing(void *unused)
{
    (void)unused;
}

void increment(void *counter)
{
    atomic_fetch_add_explicit((atomic_int *)counter, 1, memory_order_relaxed);
}

void *identity(void *arg)
{
    return arg;
}
