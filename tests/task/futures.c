/* Getting, polling, cancelling and releasing futures. */
#include "futures.h"

static gate closed = GATE_CLOSED;

static void *return_after_the_gate(void *result)
{
    gate_pass(&closed);
    return result;
}

TEST(future_can_be_polled_timed_and_read_repeatedly)
{
    void *result = nullptr;
    filch_pool *pool = POOL(0);
    filch_future *future = async(pool, return_after_the_gate, AS_POINTER(42));
    REQUIRE(!filch_future_ready(future));
    REQUIRE_EQ(filch_future_get(future, &result, 0), -ETIMEDOUT);
    REQUIRE_EQ(filch_future_get(future, &result, -1), -ETIMEDOUT);
    REQUIRE_EQ(filch_future_get(future, &result, MILLISECOND), -ETIMEDOUT);
    gate_open(&closed);
    REQUIRE_OK(filch_future_get(future, nullptr, FILCH_FOREVER - 1));
    REQUIRE(filch_future_ready(future));
    REQUIRE_OK(filch_future_get(future, &result, 0));
    REQUIRE_EQ(AS_INT(result), 42);
    REQUIRE_EQ(filch_future_cancel(future), -EALREADY);
    REQUIRE_EQ(take(future), 42);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void *take_after_timeouts(void *future)
{
    while (filch_future_get(future, nullptr, 20 * MICROSECOND) == -ETIMEDOUT)
        continue;
    return AS_POINTER(take(future));
}

static void *take_async(void *future)
{
    return AS_POINTER(take(future));
}

static void *return_after_a_nap(void *result)
{
    sleep_ns(AS_INT(result) * MICROSECOND);
    return result;
}

TEST(every_kind_of_waiter_gets_the_result)
{
    filch_pool *pool = POOL(.parallelism = 2);
    for (int round = 0; round < 100; round++) {
        filch_future *future = async(pool, return_after_a_nap, AS_POINTER(3 * round));
        pthread_t patient = spawn_thread(take_async, filch_future_retain(future));
        pthread_t restless = spawn_thread(take_after_timeouts, filch_future_retain(future));
        filch_future *first = async(pool, take_async, filch_future_retain(future));
        filch_future *second = async(pool, take_async, future);
        REQUIRE_EQ(take(first) + take(second), 6 * round);
        REQUIRE_EQ(AS_INT(join_thread(patient)) + AS_INT(join_thread(restless)), 6 * round);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(releasing_a_pending_future_leaves_its_task_to_run)
{
    tally counts = {};
    filch_pool *pool = POOL(0);
    REQUIRE_OK(filch_pool_pause(pool));
    filch_future_release(async(pool, tally_run_async, &counts));
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(counts.runs, 1);
}

TEST_EACH(cancelling_a_queued_future_ends_it_in_the_call, delayed, 2)
{
    tally counts = {};
    filch_future *future;
    filch_pool *pool = POOL(0);
    REQUIRE_OK(filch_pool_pause(pool));
    REQUIRE_OK(
        filch_async_with(pool, &future, tally_run_async, &counts,
                         &(filch_task_options){.done = tally_done, .delay_ns = delayed * HOUR}));
    REQUIRE_OK(filch_future_cancel(future));
    REQUIRE_TALLY(counts, 0, 1);
    REQUIRE(filch_future_ready(future));
    REQUIRE_EQ(filch_future_cancel(future), -EALREADY);
    REQUIRE_EQ(take_error(future), -ECANCELED);
    REQUIRE_OK(filch_pool_resume(pool));
    settle(pool);
    REQUIRE_EQ(stats_of(pool).tasks_cancelled, 1);
    REQUIRE_EQ(stats_of(pool).tasks_run + stats_of(pool).tasks_queued, 0);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_TALLY(counts, 0, 1);
}

static void *report_cancellation(void *unused)
{
    (void)unused;
    REQUIRE(!filch_cancelled());
    gate_pass(&closed);
    return AS_POINTER(filch_cancelled());
}

TEST(cancelling_a_running_future_tells_its_task)
{
    filch_pool *pool = POOL(0);
    filch_future *future = async(pool, report_cancellation, nullptr);
    WAIT_UNTIL(closed.arrived == 1);
    REQUIRE_EQ(filch_future_cancel(future), -EBUSY);
    gate_open(&closed);
    REQUIRE_EQ(take(future), true);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(cancel_that_races_with_the_start_reports_the_truth)
{
    filch_pool *pool = POOL(.parallelism = 2);
    REPEAT_FOR (SECOND / 4, round) {
        tally counts = {};
        filch_future *future;
        REQUIRE_OK(filch_async_with(pool, &future, tally_run_async, &counts,
                                    &(filch_task_options){.done = tally_done}));
        compute_ns(round % 100 * 20L);
        int cancelled = filch_future_cancel(future) == 0;
        REQUIRE_EQ(filch_future_get(future, nullptr, FILCH_FOREVER), cancelled ? -ECANCELED : 0);
        filch_future_release(future);
        REQUIRE_TALLY(counts, !cancelled, cancelled);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(many_futures_are_collected_and_their_memory_returns)
{
    enum { COUNT = SCALED(300000) };
    static filch_future *futures[COUNT];
    test_heap heap = {};
    filch_pool *pool = POOL(.parallelism = 2, .allocator = heap_allocator(&heap));
    for (int i = 0; i < COUNT; i++)
        futures[i] = async(pool, identity, AS_POINTER(i));
    for (int i = 0; i < COUNT; i++)
        REQUIRE_EQ(take(futures[i]), i);
    WAIT_UNTIL(heap.live_bytes < 1024L * 1024);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(heap.live_blocks, 0);
}

TEST(bad_future_calls_are_refused)
{
    filch_pool *pool = POOL(0);
    filch_future *good = async(pool, identity, nullptr);
    filch_future *future = good;
    REQUIRE_EQ(filch_async(pool, &future, nullptr, nullptr), -EINVAL);
    REQUIRE(future == nullptr);
    REQUIRE_EQ(filch_async(pool, nullptr, identity, nullptr), -EINVAL);
    REQUIRE_EQ(filch_future_get(nullptr, nullptr, 0), -EINVAL);
    REQUIRE_EQ(filch_future_cancel(nullptr), -EINVAL);
    REQUIRE_EQ(filch_future_then(nullptr, &future, add_one, nullptr), -EINVAL);
    REQUIRE_EQ(filch_future_then(good, &future, nullptr, nullptr), -EINVAL);
    REQUIRE_EQ(filch_future_then_with(good, &future, add_one, nullptr,
                                      &(filch_task_options){.delay_ns = 1}),
               -EINVAL);
    REQUIRE_EQ(filch_future_all(pool, &future, nullptr, 1), -EINVAL);
    REQUIRE_EQ(filch_future_all(pool, &future, (filch_future *[]){good, nullptr}, 2), -EINVAL);
    REQUIRE_EQ(filch_future_any(pool, &future, &good, 0), -EINVAL);
    REQUIRE_EQ(filch_promise_create(pool, nullptr, &future), -EINVAL);
    REQUIRE_EQ(filch_promise_fulfil(nullptr, nullptr), -EINVAL);
    REQUIRE_EQ(take(good), 0);
    REQUIRE_OK(filch_pool_destroy(pool));
}
