/* Giving up a group without waiting for it. */
#include "task/futures.h"

static test_heap heap;
static filch_pool *pool;
static filch_group *group;
static filch_future *emptied;
static tally counts;
static gate closed = GATE_CLOSED;

static void set_up(unsigned limit)
{
    pool = POOL(.allocator = heap_allocator(&heap));
    REQUIRE_OK(filch_group_create_with(pool, &group, &(filch_group_options){.limit = limit}));
}

static void tear_down(void)
{
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(heap.live_blocks, 0);
}

static void block_one_task(void)
{
    REQUIRE_OK(filch_group_submit(group, gate_pass, &closed));
    WAIT_UNTIL(closed.arrived == 1);
}

TEST_EACH(closing_returns_at_once_and_its_future_ends_after_the_last_task, limit, 2)
{
    set_up((unsigned)limit);
    int *ledger = ledger_open(100);
    block_one_task();
    for (int i = 0; i < 100; i++)
        REQUIRE_OK(filch_group_submit(group, ledger_mark, &ledger[i]));
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group, .delay_ns = 5 * MILLISECOND));
    REQUIRE_OK(filch_group_close(group, &emptied));
    REQUIRE_EQ(filch_future_get(emptied, nullptr, MILLISECOND), -ETIMEDOUT);
    gate_open(&closed);
    REQUIRE_EQ(take(emptied), 0);
    ledger_close(ledger, 100);
    REQUIRE_TALLY(counts, 1, 0);
    tear_down();
}

TEST_EACH(future_of_an_empty_group_is_ready_with_its_status, has_failed, 2)
{
    set_up(0);
    if (has_failed)
        filch_group_fail(group, -EIO);
    REQUIRE_OK(filch_group_close(group, &emptied));
    REQUIRE(filch_future_ready(emptied));
    REQUIRE_EQ(take_error(emptied), has_failed ? -EIO : 0);
    tear_down();
}

static void submit_and_fail(void *unused)
{
    (void)unused;
    filch_group_fail(group, -EIO);
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group));
}

TEST(tasks_of_a_closed_group_may_still_use_it)
{
    set_up(1);
    block_one_task();
    REQUIRE_OK(filch_group_submit(group, submit_and_fail, nullptr));
    REQUIRE_OK(filch_group_close(group, &emptied));
    gate_open(&closed);
    REQUIRE_EQ(take_error(emptied), -EIO);
    REQUIRE_TALLY(counts, 0, 1);
    tear_down();
}

TEST_EACH(tasks_go_on_and_the_last_frees_the_group_when_no_future_is_kept, variant, 3)
{
    set_up(1);
    block_one_task();
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group));
    REQUIRE_OK(filch_group_close(group, variant ? &emptied : nullptr));
    if (variant == 2)
        filch_future_cancel(emptied);
    filch_future_release(emptied);
    gate_open(&closed);
    tear_down();
    REQUIRE_TALLY(counts, 1, 0);
}

static void *close_own_group(void *unused)
{
    REQUIRE_OK(filch_group_close(group, &emptied));
    REQUIRE(!filch_future_ready(emptied));
    return unused;
}

TEST(task_may_close_its_own_group)
{
    filch_future *closer;
    set_up(0);
    REQUIRE_OK(filch_async_with(pool, &closer, close_own_group, nullptr,
                                &(filch_task_options){.group = group}));
    take(closer);
    take(emptied);
    tear_down();
}

static void close_and_await(void *unused)
{
    (void)unused;
    REQUIRE_OK(filch_group_create(nullptr, &group));
    REQUIRE_OK(SUBMIT_TALLIED(nullptr, &counts, .group = group));
    REQUIRE_OK(filch_group_close(group, &emptied));
    REQUIRE_EQ(take(then(emptied, add_one, nullptr)), 1);
    REQUIRE_TALLY(counts, 1, 0);
}

TEST(only_worker_runs_the_tasks_of_a_closed_group_that_it_waits_for)
{
    pool = fixed_pool(1);
    run_on_worker(pool, close_and_await, nullptr);
    tear_down();
}

TEST(closing_may_race_with_the_last_task)
{
    pool = POOL(.allocator = heap_allocator(&heap));
    REPEAT_FOR (SECOND / 5, round) {
        int runs = 0;
        REQUIRE_OK(filch_group_create(pool, &group));
        REQUIRE_OK(filch_group_submit(group, ledger_mark, &runs));
        compute_ns(round % 50 * INT64_C(40));
        REQUIRE_OK(filch_group_close(group, &emptied));
        take(emptied);
        REQUIRE_EQ(runs, 1);
    }
    tear_down();
}

TEST(discard_ends_the_future_of_a_closed_group_with_a_cancellation)
{
    set_up(0);
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group, .delay_ns = HOUR));
    REQUIRE_OK(filch_group_close(group, &emptied));
    REQUIRE_OK(filch_pool_shutdown(pool, FILCH_DISCARD, FILCH_FOREVER));
    REQUIRE_EQ(take_error(emptied), -ECANCELED);
    tear_down();
}

TEST(closing_no_group_is_refused)
{
    emptied = AS_POINTER(1);
    REQUIRE_EQ(filch_group_close(nullptr, &emptied), -EINVAL);
    REQUIRE(emptied == nullptr);
}
