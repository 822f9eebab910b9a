/* Pausing between tasks. */
#include "support/support.h"

static void require_nothing_starts(filch_pool *pool, const atomic_int *runs)
{
    REQUIRE_EQ(filch_pool_wait(pool, 20 * MILLISECOND), -ETIMEDOUT);
    REQUIRE_EQ(*runs, 0);
}

TEST(paused_pool_accepts_tasks_and_one_resume_starts_them)
{
    atomic_int runs = 0;
    filch_pool *pool = POOL(.min_workers = 2);
    REQUIRE_OK(filch_pool_resume(pool));
    REQUIRE_OK(filch_pool_pause(pool));
    REQUIRE_OK(filch_pool_pause(pool));
    REQUIRE_OK(filch_pool_wait(pool, 0));
    submit_many(pool, increment, &runs, 100);
    require_nothing_starts(pool, &runs);
    REQUIRE_OK(filch_pool_resume(pool));
    WAIT_UNTIL(runs == 100);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void pause_then_submit(void *runs)
{
    REQUIRE_OK(filch_pool_pause(nullptr));
    submit_many(nullptr, increment, runs, 100);
}

TEST(pause_holds_back_what_a_running_task_submits)
{
    atomic_int runs = 0;
    filch_pool *pool = fixed_pool(2);
    REQUIRE_OK(filch_submit(pool, pause_then_submit, &runs));
    WAIT_UNTIL(stats_of(pool).tasks_run == 1);
    require_nothing_starts(pool, &runs);
    REQUIRE_OK(filch_pool_resume(pool));
    WAIT_UNTIL(runs == 100);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void pause_own_pool(void *pool)
{
    REQUIRE_OK(filch_pool_pause(pool));
}

TEST_EACH(pause_takes_effect_before_the_very_next_task, spare_worker, 2)
{
    gate closed = GATE_CLOSED;
    atomic_int before = 0;
    atomic_int after = 0;
    filch_pool *pool = fixed_pool(1 + (unsigned)spare_worker);
    occupy(pool, &closed, spare_worker);
    REQUIRE_OK(filch_pool_pause(pool));
    submit_many(pool, increment, &before, 1003);
    REQUIRE_OK(filch_submit(pool, pause_own_pool, pool));
    submit_many(pool, increment, &after, 1000);
    REQUIRE_OK(filch_pool_resume(pool));
    WAIT_UNTIL(stats_of(pool).tasks_run >= 1004);
    require_nothing_starts(pool, &after);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(after, 1000);
}

static void pause_then_fork_and_wait(void *finished)
{
    filch_future *future;
    filch_group *group;
    REQUIRE_OK(filch_pool_pause(nullptr));
    REQUIRE_EQ(fib_by_joins(nullptr, 20), 6765);

    REQUIRE_OK(filch_async(nullptr, &future, identity, nullptr));
    REQUIRE_OK(filch_future_get(future, nullptr, FILCH_FOREVER));
    filch_future_release(future);
    REQUIRE_OK(filch_group_create(nullptr, &group));
    REQUIRE_OK(filch_group_submit(group, increment, finished));
    filch_group_destroy(group);
    increment(finished);
}

TEST(forks_and_awaited_tasks_go_on_during_a_pause)
{
    atomic_int finished = 0;
    filch_pool *pool = POOL(.parallelism = 2);
    REQUIRE_OK(filch_submit(pool, pause_then_fork_and_wait, &finished));
    WAIT_UNTIL(finished == 2);
    REQUIRE_OK(filch_pool_wait(pool, 20 * SECOND));
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(pausing_and_resuming_back_to_back_runs_every_task)
{
    enum { ROUNDS = SCALED(20000) };
    atomic_int runs = 0;
    filch_pool *pool = POOL(.parallelism = 3, .spin_ns = -1);
    for (int round = 1; round <= ROUNDS; round++) {
        REQUIRE_OK(filch_submit(pool, increment, &runs));
        REQUIRE_OK(filch_pool_pause(pool));
        REQUIRE_OK(filch_submit(pool, increment, &runs));
        compute_ns(round % 20 * 200L);
        REQUIRE_OK(filch_pool_resume(pool));
        if (round % 16 == 0)
            WAIT_UNTIL(runs == 2 * round);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(runs, 2 * ROUNDS);
}

TEST(pausing_one_pool_leaves_another_running)
{
    atomic_int runs = 0;
    filch_pool *paused = POOL(0);
    filch_pool *other = POOL(0);
    REQUIRE_OK(filch_pool_pause(paused));
    REQUIRE_OK(filch_submit(paused, increment, &runs));
    run_on_worker(other, increment, &runs);
    REQUIRE_OK(filch_pool_destroy(other));
    REQUIRE_EQ(runs, 1);
    REQUIRE_OK(filch_pool_destroy(paused));
    REQUIRE_EQ(runs, 2);
}
