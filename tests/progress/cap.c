/* The default cap on workers gives way to waits that filch can see. A chosen one does not. */
#include "parallel/every_algorithm.h"
#include "task/every_wait.h"

enum { WAITERS = 100 };

static pledge awaited;
static atomic_int arrived, finished;

static void keep_promise(void *unused)
{
    (void)unused;
    keep(awaited.promise, 1);
}

static void await_promise(void *unused)
{
    (void)unused;
    arrived++;
    REQUIRE_EQ(take(filch_future_retain(awaited.future)), 1);
    finished++;
}

static void await_promise_with_a_timeout(void *unused)
{
    REQUIRE_OK(filch_future_get(awaited.future, nullptr, LONG_ENOUGH));
    await_promise(unused);
}

static void await_continuation_of_promise(void *unused)
{
    REQUIRE_EQ(take(then(filch_future_retain(awaited.future), add_one, nullptr)), 2);
    await_promise(unused);
}

static void await_any_of_promise(void *unused)
{
    filch_future *any;
    REQUIRE_OK(filch_future_any(nullptr, &any, &awaited.future, 1));
    REQUIRE_EQ(take(any), 0);
    await_promise(unused);
}

static void await_group_that_awaits_promise(void *unused)
{
    start_and_await(FOR_GROUP, nullptr, await_promise, unused, FILCH_FOREVER);
}

static void await_promise_in_a_loop(void *unused)
{
    job_complete(&(job){.by = BY_LOOP, .count = 1, .step = await_promise, .arg = unused});
}

static filch_pool *other;

static void await_other_pool_that_awaits_promise(void *unused)
{
    start_and_await(FOR_FUTURE, other, await_promise, unused, FILCH_FOREVER);
}

static const filch_fn waiters[] = {await_promise,
                                   await_promise_with_a_timeout,
                                   await_continuation_of_promise,
                                   await_any_of_promise,
                                   await_group_that_awaits_promise,
                                   await_promise_in_a_loop,
                                   await_other_pool_that_awaits_promise};

static void queue_waiters(filch_pool *pool, filch_fn waiter)
{
    awaited = make_pledge(pool);
    submit_many(pool, waiter, nullptr, WAITERS);
}

static void require_all_to_finish(filch_pool *pool)
{
    WAIT_UNTIL(finished == WAITERS);
    settle(pool);
    filch_future_release(awaited.future);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST_EACH(tasks_may_wait_for_one_that_is_queued_behind_them, variant, 2 * COUNT_OF(waiters))
{
    filch_pool *pool = variant % 2 ? POOL(.fifo = true) : nullptr;
    other = POOL(0);
    queue_waiters(pool, waiters[variant / 2]);
    REQUIRE_OK(filch_submit(pool, keep_promise, nullptr));
    require_all_to_finish(pool);
    REQUIRE_OK(filch_pool_destroy(other));
}

TEST_EACH(tasks_may_wait_for_a_timer_or_a_task_of_low_priority, is_timer, 2)
{
    filch_pool *pool = POOL(0);
    filch_task_options timer = {.delay_ns = 10 * MILLISECOND};
    filch_task_options low = {.priority = FILCH_PRIORITY_LOW};
    queue_waiters(pool, await_promise);
    WAIT_UNTIL(arrived >= 32);
    REQUIRE_OK(filch_submit_with(pool, keep_promise, nullptr, is_timer ? &timer : &low));
    require_all_to_finish(pool);
}

TEST(cap_gives_way_during_a_drain_too)
{
    filch_pool *pool = POOL(0);
    REQUIRE_OK(filch_pool_pause(pool));
    queue_waiters(pool, await_promise);
    REQUIRE_OK(filch_submit(pool, keep_promise, nullptr));
    REQUIRE_OK(filch_pool_shutdown(pool, FILCH_DRAIN, LONG_ENOUGH));
    require_all_to_finish(pool);
}

TEST(workers_past_the_cap_retire_like_any_others)
{
    filch_pool *pool = POOL(.idle_timeout_ms = 2);
    queue_waiters(pool, await_promise);
    REQUIRE_OK(filch_submit(pool, keep_promise, nullptr));
    WAIT_UNTIL(finished == WAITERS && stats_of(pool).workers_alive == 0);
    require_all_to_finish(pool);
}

TEST_EACH(chosen_cap_stays_hard_until_it_is_lifted, by_resizing, 2)
{
    filch_pool *pool = POOL(.max_workers = by_resizing ? 0 : 32);
    if (by_resizing)
        REQUIRE_OK(filch_pool_resize(pool, 0, 32));
    queue_waiters(pool, await_promise);
    REQUIRE_OK(filch_submit(pool, keep_promise, nullptr));
    WAIT_UNTIL(arrived >= 32);
    REQUIRE_EQ(filch_future_get(awaited.future, nullptr, 200 * MILLISECOND), -ETIMEDOUT);
    REQUIRE_EQ(stats_of(pool).threads_started, 32);
    REQUIRE_OK(filch_pool_resize(pool, 0, 0));
    require_all_to_finish(pool);
}

/* As when the outside thread holds a lock that all those tasks want. */
static filch_pool *pool_blocked_at(gate *closed, bool fifo)
{
    filch_pool *pool = POOL(.fifo = fifo);
    submit_many(pool, gate_pass, closed, 48);
    WAIT_UNTIL(closed->arrived >= 32);
    return pool;
}

TEST_EACH(outside_thread_may_wait_for_a_task_behind_blocked_ones, variant, 2 * WAITS)
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = pool_blocked_at(&closed, false);
    start_and_await((wait_kind)(variant / 2), pool, increment, &finished,
                    variant % 2 ? LONG_ENOUGH : FILCH_FOREVER);
    REQUIRE_EQ(finished, 1);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST_EACH(caller_of_a_fifo_pool_may_wait_for_its_job_behind_blocked_tasks, is_graph, 2)
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = pool_blocked_at(&closed, true);
    job_complete(
        &(job){.by = is_graph ? BY_GRAPH : BY_LOOP, .pool = pool, .count = 10, .step = do_nothing});
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void await_child_with_a_timeout(void *unused)
{
    start_and_await(FOR_FUTURE, nullptr, do_nothing, unused, LONG_ENOUGH);
}

TEST(parents_in_a_fifo_pool_may_wait_for_children_that_queue_behind_them_all)
{
    filch_pool *pool = POOL(.fifo = true);
    REQUIRE_OK(filch_pool_pause(pool));
    submit_many(pool, await_child_with_a_timeout, nullptr, WAITERS);
    REQUIRE_OK(filch_pool_resume(pool));
    settle(pool);
    REQUIRE_EQ(stats_of(pool).tasks_run, 2 * WAITERS);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static filch_pool *pair[2];

static void submit_to_the_other(void *side)
{
    submit_many(pair[!side], increment, &finished, 8);
}

TEST(full_pools_may_submit_to_each_other)
{
    for (int side = 0; side < 2; side++) {
        pair[side] = POOL(.queue_limit = WAITERS);
        REQUIRE_OK(filch_pool_pause(pair[side]));
        submit_many(pair[side], submit_to_the_other, AS_POINTER(side), WAITERS);
    }
    for (int side = 0; side < 2; side++)
        REQUIRE_OK(filch_pool_resume(pair[side]));
    WAIT_UNTIL(finished == 2 * WAITERS * 8);
    for (int side = 0; side < 2; side++)
        REQUIRE_OK(filch_pool_destroy(pair[side]));
}

static void lower_the_cap_and_await_any(void *pool)
{
    filch_future *child = async(pool, identity, nullptr), *any;
    REQUIRE_OK(filch_pool_resize(pool, 0, 1));
    REQUIRE_OK(filch_future_any(pool, &any, &child, 1));
    take(any);
    take(child);
}

/* The child was promised a second thread, which the new cap forbids. */
TEST(waiter_does_not_count_on_a_thread_that_will_never_start)
{
    for (int round = 0; round < 100; round++) {
        filch_pool *pool = POOL(.parallelism = 2, .max_workers = 2);
        run_on_worker(pool, lower_the_cap_and_await_any, pool);
        REQUIRE_OK(filch_pool_destroy(pool));
    }
}
