/* Drain, discard and destroy. */
#include "support/support.h"

static filch_pool *pool;
static tally counts;
static gate closed = GATE_CLOSED;

static void submit_after_the_gate(void *expected_status)
{
    gate_pass(&closed);
    REQUIRE_EQ(filch_cancelled(), expected_status != nullptr);
    REQUIRE_EQ(SUBMIT_TALLIED(nullptr, &counts, .delay_ns = 0), AS_INT(expected_status));
    REQUIRE_EQ(filch_submit(nullptr, do_nothing, nullptr), AS_INT(expected_status));
    REQUIRE_EQ(fib_by_joins(nullptr, 15), 610);
}

static void queue_behind_a_running_task(int status_it_expects)
{
    pool = POOL(.max_workers = 1);
    REQUIRE_OK(filch_submit(pool, submit_after_the_gate, AS_POINTER(status_it_expects)));
    WAIT_UNTIL(closed.arrived == 1);
    for (int i = 0; i < 100; i++)
        REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .priority = (filch_priority)(i % 3 - 1)));
}

TEST(drain_runs_what_is_queued_and_what_running_tasks_add)
{
    queue_behind_a_running_task(0);
    REQUIRE_EQ(filch_pool_shutdown(pool, FILCH_DRAIN, MILLISECOND), -ETIMEDOUT);
    REQUIRE_EQ(SUBMIT_TALLIED(pool, &counts, .delay_ns = 0), -ESHUTDOWN);
    gate_open(&closed);
    WAIT_UNTIL(counts.finished == 101);
    REQUIRE_OK(filch_pool_shutdown(pool, FILCH_DRAIN, FILCH_FOREVER));
    REQUIRE_OK(filch_pool_shutdown(pool, FILCH_DRAIN, 0));
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_TALLY(counts, 101, 0);
}

TEST_EACH(discard_cancels_what_is_queued_and_tells_running_tasks, after_drain, 2)
{
    atomic_int plain_runs = 0;
    queue_behind_a_running_task(-ESHUTDOWN);
    submit_many(pool, increment, &plain_runs, 100);
    if (after_drain)
        REQUIRE_EQ(filch_pool_shutdown(pool, FILCH_DRAIN, 0), -ETIMEDOUT);
    REQUIRE_EQ(filch_pool_shutdown(pool, FILCH_DISCARD, 0), -ETIMEDOUT);
    REQUIRE_EQ(filch_pool_shutdown(pool, FILCH_DRAIN, 0), -ETIMEDOUT);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_shutdown(pool, FILCH_DISCARD, FILCH_FOREVER));
    REQUIRE_TALLY(counts, 0, 100);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(plain_runs, 0);
}

TEST_EACH(shutdown_ends_a_pause, discard, 2)
{
    pool = POOL(0);
    REQUIRE_OK(filch_pool_pause(pool));
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .delay_ns = 0));
    REQUIRE_OK(filch_pool_shutdown(pool, discard ? FILCH_DISCARD : FILCH_DRAIN, FILCH_FOREVER));
    REQUIRE_TALLY(counts, !discard, discard);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(pool_that_was_shut_down_refuses_every_kind_of_work)
{
    filch_group *group;
    filch_group *late_group;
    filch_future *future;
    filch_promise *promise;
    void *args[] = {&counts};
    pool = POOL(0);
    run_on_worker(pool, do_nothing, nullptr);
    REQUIRE_OK(filch_group_create(pool, &group));
    REQUIRE_OK(filch_pool_shutdown(pool, FILCH_DRAIN, FILCH_FOREVER));

    REQUIRE_EQ(filch_submit(pool, tally_run, &counts), -ESHUTDOWN);
    REQUIRE_EQ(filch_submit_batch(pool, tally_run, args, 1, nullptr), -ESHUTDOWN);
    REQUIRE_EQ(SUBMIT_TALLIED(pool, &counts, .delay_ns = 1), -ESHUTDOWN);
    REQUIRE_EQ(filch_group_submit(group, tally_run, &counts), -ESHUTDOWN);
    REQUIRE_EQ(filch_group_create(pool, &late_group), -ESHUTDOWN);
    REQUIRE_EQ(filch_async(pool, &future, tally_run_async, &counts), -ESHUTDOWN);
    REQUIRE_EQ(filch_future_all(pool, &future, nullptr, 0), -ESHUTDOWN);
    REQUIRE_EQ(filch_promise_create(pool, &promise, &future), -ESHUTDOWN);
    REQUIRE_EQ(filch_timer_start(pool, nullptr, tally_run, &counts, 0, 0), -ESHUTDOWN);
    REQUIRE_EQ(filch_pool_pause(pool), -ESHUTDOWN);
    REQUIRE_EQ(filch_pool_resume(pool), -ESHUTDOWN);
    REQUIRE_EQ(filch_pool_resize(pool, 1, 2), -ESHUTDOWN);
    REQUIRE(!late_group && !future && !promise);

    REQUIRE_OK(filch_group_wait(group, 0));
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_TALLY(counts, 0, 0);
}

TEST(unknown_shutdown_mode_changes_nothing)
{
    pool = POOL(0);
    REQUIRE_EQ(filch_pool_shutdown(pool, (filch_shutdown_mode)7, 0), -EINVAL);
    run_on_worker(pool, do_nothing, nullptr);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void *await_cancelled_future(void *future)
{
    REQUIRE_EQ(filch_future_get(future, nullptr, FILCH_FOREVER), -ECANCELED);
    return nullptr;
}

static void *await_cancelled_group(void *group)
{
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), -ECANCELED);
    return nullptr;
}

TEST_EACH(waiters_of_discarded_tasks_are_told, limit, 2)
{
    filch_future *future;
    filch_group *group;
    pool = POOL(0);
    REQUIRE_OK(filch_pool_pause(pool));
    REQUIRE_OK(filch_async_with(pool, &future, tally_run_async, &counts,
                                &(filch_task_options){.done = tally_done}));
    REQUIRE_OK(
        filch_group_create_with(pool, &group, &(filch_group_options){.limit = (unsigned)limit}));
    for (int i = 0; i < 10; i++)
        REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group));
    pthread_t future_waiter = spawn_thread(await_cancelled_future, future);
    pthread_t group_waiter = spawn_thread(await_cancelled_group, group);

    REQUIRE_OK(filch_pool_shutdown(pool, FILCH_DISCARD, FILCH_FOREVER));
    REQUIRE_TALLY(counts, 0, 11);
    join_thread(future_waiter);
    join_thread(group_waiter);
    filch_future_release(future);
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(pool_still_grows_while_it_drains)
{
    pool = POOL(.parallelism = 1);
    REQUIRE_OK(filch_pool_pause(pool));
    submit_many(pool, gate_pass, &closed, 4);
    REQUIRE_EQ(filch_pool_shutdown(pool, FILCH_DRAIN, 0), -ETIMEDOUT);
    WAIT_UNTIL(closed.arrived == 4);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(destroy_leaves_no_thread_and_no_allocation)
{
    test_heap heap = {};
    atomic_int runs = 0;
    REQUIRE_OK(filch_pool_destroy(POOL(0))); /* a sanitizer may start a thread of its own */
    WAIT_UNTIL(list_threads("filch", nullptr) == 0);
    int threads = thread_count();
    for (unsigned round = 0; round < 100; round++) {
        pool = POOL(.min_workers = round % 4, .allocator = heap_allocator(&heap));
        submit_many(pool, increment, &runs, 100);
        REQUIRE_EQ(fib_by_joins(pool, 10), 55);
        REQUIRE_OK(filch_pool_destroy(pool));
        REQUIRE_EQ(runs, 100 * (round + 1));
        REQUIRE_EQ(heap.live_blocks, 0);
    }
    WAIT_UNTIL(thread_count() <= threads);
}

TEST(handles_outlive_the_pool_and_the_last_frees_it)
{
    test_heap heap = {};
    filch_group *group;
    filch_future *future;
    filch_future *promised;
    filch_promise *promise;
    filch_timer *timer;
    void *result;
    pool = POOL(.allocator = heap_allocator(&heap));
    REQUIRE_OK(filch_group_create(pool, &group));
    REQUIRE_OK(filch_async(pool, &future, identity, &heap));
    REQUIRE_OK(filch_promise_create(pool, &promise, &promised));
    REQUIRE_OK(filch_timer_start(pool, &timer, do_nothing, nullptr, HOUR, HOUR));
    REQUIRE_OK(filch_pool_destroy(pool));

    REQUIRE_EQ(filch_group_submit(group, do_nothing, nullptr), -ESHUTDOWN);
    REQUIRE_OK(filch_group_wait(group, FILCH_FOREVER));
    REQUIRE_OK(filch_future_get(future, &result, 0));
    REQUIRE(result == &heap);
    REQUIRE_OK(filch_promise_fulfil(promise, nullptr));
    REQUIRE_OK(filch_future_get(promised, nullptr, 0));
    REQUIRE_EQ(filch_timer_cancel(timer), -EALREADY);
    filch_group_destroy(group);
    filch_future_release(future);
    filch_promise_release(promise);
    filch_future_release(promised);
    filch_timer_release(timer);
    REQUIRE_EQ(heap.live_blocks, 0);
}
