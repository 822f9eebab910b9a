/* What tasks cost in memory, and that it comes back. */
#include "support/support.h"

enum { BURST = SCALED(2000000), SLACK = 1024 * 1024 };

static test_heap heap;
static atomic_int runs;

static void submit_burst(void *pool)
{
    submit_many(pool, increment, &runs, BURST);
}

static void require_little_per_task(void)
{
    REQUIRE_LE(heap.requests, BURST / 100);
    REQUIRE_LE(heap.live_bytes, 32L * BURST + SLACK);
}

TEST_EACH(outside_burst_is_compact_and_its_memory_returns, fifo, 2)
{
    filch_pool *pool = POOL(.parallelism = 2, .fifo = fifo, .allocator = heap_allocator(&heap));
    REQUIRE_OK(filch_pool_pause(pool));
    submit_burst(pool);
    require_little_per_task();
    REQUIRE_OK(filch_pool_resume(pool));
    settle(pool);
    REQUIRE_EQ(runs, BURST);
    WAIT_UNTIL(heap.live_bytes < SLACK);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(heap.live_blocks, 0);
}

static void submit_burst_that_stays_queued(void *pool)
{
    REQUIRE_OK(filch_pool_pause(pool));
    submit_burst(pool);
    WAIT_UNTIL(heap.live_bytes <= 32L * BURST + SLACK);
    require_little_per_task();
    REQUIRE_OK(filch_pool_resume(pool));
}

TEST(inside_burst_is_compact_and_its_memory_returns)
{
    filch_pool *pool = POOL(.parallelism = 2, .allocator = heap_allocator(&heap));
    run_on_worker(pool, submit_burst_that_stays_queued, pool);
    REQUIRE_EQ(runs, BURST);
    WAIT_UNTIL(heap.live_bytes < SLACK);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(heap.live_blocks, 0);
}

TEST(forks_allocate_nothing)
{
    filch_pool *pool = POOL(.parallelism = 2, .max_workers = 2, .allocator = heap_allocator(&heap));
    REQUIRE_EQ(fib_by_joins(pool, 25), 75025);
    REQUIRE_LE(heap.requests, 50);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void *submit_one(void *pool)
{
    run_on_worker(pool, increment, &runs);
    REQUIRE_EQ(fib_by_joins(pool, 5), 5);
    return nullptr;
}

TEST(threads_that_come_and_go_leave_no_memory_behind)
{
    filch_pool *pool = POOL(.parallelism = 2, .max_workers = 2, .allocator = heap_allocator(&heap));
    for (int i = 0; i < 500; i++)
        join_thread(spawn_thread(submit_one, pool));
    WAIT_UNTIL(heap.live_blocks < 50);
    REQUIRE_OK(filch_pool_destroy(pool));
}

/* Sanitizers hold on to freed memory. */
#if !UNDER_SANITIZER
static void queue_ten_million(void *pool)
{
    long before = resident_bytes();
    REQUIRE_OK(filch_pool_pause(pool));
    submit_many(pool, do_nothing, nullptr, 10000000);
    REQUIRE_GE(resident_bytes() - before, 50 * SLACK);
    REQUIRE_OK(filch_pool_resume(pool));
}

TEST_EACH(system_gets_its_pages_back_after_ten_million_tasks, from_inside, 2)
{
    filch_pool *pool = POOL(.parallelism = 1);
    long before = resident_bytes();
    if (from_inside)
        run_on_worker(pool, queue_ten_million, pool);
    else
        queue_ten_million(pool);
    settle(pool);
    WAIT_UNTIL(resident_bytes() - before < 8L * SLACK);
    REQUIRE_OK(filch_pool_destroy(pool));
}
#endif
