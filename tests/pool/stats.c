/* The statistics tell the truth. */
#include "support/support.h"

TEST(stats_follow_tasks_from_queued_to_run)
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = fixed_pool(2);
    REQUIRE_EQ(stats_of(pool).workers_alive, 2);
    occupy(pool, &closed, 2);
    submit_many(pool, do_nothing, nullptr, 10);
    filch_stats held = stats_of(pool);
    REQUIRE_EQ(held.workers_busy, 2);
    REQUIRE_EQ(held.workers_parked, 0);
    REQUIRE_EQ(held.tasks_queued, 10);
    REQUIRE_EQ(held.tasks_run, 0);

    gate_open(&closed);
    settle(pool);
    filch_stats settled = stats_of(pool);
    REQUIRE_EQ(settled.workers_busy, 0);
    REQUIRE_EQ(settled.tasks_queued, 0);
    REQUIRE_EQ(settled.tasks_run, 12);
    REQUIRE_EQ(settled.threads_started, 2);
    WAIT_UNTIL(stats_of(pool).workers_parked == 2);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(delayed_tasks_count_as_queued_and_discarded_ones_as_cancelled)
{
    tally counts = {};
    filch_pool *pool = POOL(0);
    REQUIRE_OK(filch_pool_pause(pool));
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .delay_ns = HOUR));
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .priority = FILCH_PRIORITY_LOW));
    submit_many(pool, do_nothing, nullptr, 3);
    REQUIRE_EQ(stats_of(pool).tasks_queued, 5);

    REQUIRE_OK(filch_pool_shutdown(pool, FILCH_DISCARD, FILCH_FOREVER));
    REQUIRE_EQ(stats_of(pool).tasks_queued, 0);
    REQUIRE_EQ(stats_of(pool).tasks_cancelled, 5);
    REQUIRE_EQ(stats_of(pool).tasks_run, 0);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void fork_and_await_own_tasks(void *pool)
{
    filch_future *future;
    filch_group *group;
    REQUIRE_EQ(fib_by_joins(pool, 15), 610);
    REQUIRE_OK(filch_async(pool, &future, identity, nullptr));
    REQUIRE_OK(filch_future_get(future, nullptr, FILCH_FOREVER));
    filch_future_release(future);
    REQUIRE_OK(filch_group_create(pool, &group));
    REQUIRE_OK(filch_group_submit(group, do_nothing, nullptr));
    filch_group_destroy(group);
}

TEST(tasks_run_by_their_waiter_count_once_and_forks_not_at_all)
{
    filch_pool *pool = POOL(.parallelism = 2);
    submit_many(pool, fork_and_await_own_tasks, pool, 100);
    settle(pool);
    REQUIRE_EQ(stats_of(pool).tasks_run, 300);
    REQUIRE_EQ(stats_of(pool).tasks_cancelled, 0);
    REQUIRE_EQ(stats_of(pool).tasks_queued, 0);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(totals_survive_the_workers_that_earned_them)
{
    filch_pool *pool = POOL(.parallelism = 2, .idle_timeout_ms = 1);
    for (int round = 1; round <= 3; round++) {
        submit_many(pool, do_nothing, nullptr, 100);
        settle(pool);
        WAIT_UNTIL(stats_of(pool).workers_alive == 0);
        REQUIRE_EQ(stats_of(pool).tasks_run, 100 * round);
    }
    WAIT_UNTIL(stats_of(pool).threads_retired == stats_of(pool).threads_started);
    REQUIRE_GE(stats_of(pool).threads_started, 3);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(stats_stay_sane_under_load)
{
    enum { TASKS = SCALED(200000) };
    filch_pool *pool = POOL(.parallelism = 2, .max_workers = 4);
    for (int submitted = 100; submitted <= TASKS; submitted += 100) {
        submit_many(pool, do_nothing, nullptr, 100);
        filch_stats stats = stats_of(pool);
        REQUIRE(stats.tasks_queued <= (uint64_t)submitted);
        REQUIRE(stats.tasks_run <= (uint64_t)submitted);
        REQUIRE(stats.workers_alive <= 4 && stats.workers_busy <= 4 && stats.workers_parked <= 4);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(stats_into_null_are_refused)
{
    filch_pool *pool = POOL(0);
    REQUIRE_EQ(filch_pool_stats(pool, nullptr), -EINVAL);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void submit_a_child(void *unused)
{
    REQUIRE_OK(filch_submit(nullptr, do_nothing, unused));
}

TEST(pool_looks_empty_all_the_while_that_its_workers_park)
{
    filch_pool *pool = POOL(.parallelism = 1, .spin_ns = 5 * MICROSECOND);
    REPEAT_FOR (SECOND / 4, round) {
        REQUIRE_OK(filch_submit(pool, submit_a_child, nullptr));
        SPIN_UNTIL(filch_pool_wait(pool, 0) == 0);
        for (int look = 0; look < 300; look++)
            REQUIRE_EQ(round % 2 ? filch_pool_wait(pool, 0) : (int)stats_of(pool).tasks_queued, 0);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}
