/* Waiting for a whole pool. */
#include "support/support.h"

TEST(wait_times_out_while_a_task_runs)
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = POOL(0);
    REQUIRE_OK(filch_pool_wait(pool, 0));
    occupy(pool, &closed, 1);
    REQUIRE_EQ(filch_pool_wait(pool, 0), -ETIMEDOUT);
    REQUIRE_EQ(filch_pool_wait(pool, INT64_MIN), -ETIMEDOUT);
    int64_t start = now_ns();
    REQUIRE_EQ(filch_pool_wait(pool, 5 * MILLISECOND), -ETIMEDOUT);
    REQUIRE_GE(now_ns() - start, 5 * MILLISECOND);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_wait(pool, FILCH_FOREVER - 1));
    REQUIRE_OK(filch_pool_wait(pool, 0));
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void mark_after_a_declared_sleep(void *entry)
{
    filch_blocking_begin();
    sleep_ns(10 * MILLISECOND);
    filch_blocking_end();
    ledger_mark(entry);
}

static int finished;

static void *settle_and_look(void *pool)
{
    settle(pool);
    REQUIRE_EQ(finished, 1);
    return nullptr;
}

TEST(all_waiters_outlast_a_blocked_task)
{
    pthread_t waiters[4];
    filch_pool *pool = POOL(0);
    REQUIRE_OK(filch_submit(pool, mark_after_a_declared_sleep, &finished));
    for (size_t i = 0; i < COUNT_OF(waiters); i++)
        waiters[i] = spawn_thread(settle_and_look, pool);
    for (size_t i = 0; i < COUNT_OF(waiters); i++)
        join_thread(waiters[i]);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void pass_baton(void *legs_left)
{
    if (--*(int *)legs_left > 0)
        REQUIRE_OK(filch_submit(nullptr, pass_baton, legs_left));
    compute_ns(300);
}

TEST_EACH(polling_finds_no_gap_between_a_task_and_its_successor, fifo, 2)
{
    filch_pool *pool = POOL(.parallelism = 3, .fifo = fifo);
    REPEAT_FOR (SECOND / 4, round) {
        int legs_left = 20;
        REQUIRE_OK(filch_submit(pool, pass_baton, &legs_left));
        SPIN_UNTIL(filch_pool_wait(pool, 0) == 0);
        REQUIRE_EQ(legs_left, 0);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void try_to_wait_for_own_pool(void *pool)
{
    REQUIRE_EQ(filch_pool_wait(pool, FILCH_FOREVER), -EDEADLK);
    REQUIRE_EQ(filch_pool_wait(nullptr, 0), -EDEADLK);
    REQUIRE_EQ(filch_pool_shutdown(pool, FILCH_DRAIN, FILCH_FOREVER), -EDEADLK);
    REQUIRE_EQ(filch_pool_shutdown(pool, FILCH_DISCARD, 0), -EDEADLK);
    REQUIRE_EQ(filch_pool_destroy(pool), -EDEADLK);
}

TEST(task_cannot_wait_for_or_end_its_own_pool)
{
    filch_pool *pool = POOL(0);
    run_on_worker(pool, try_to_wait_for_own_pool, pool);
    filch_run(pool, try_to_wait_for_own_pool, pool);
    run_on_worker(pool, do_nothing, nullptr);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void try_to_wait_for_outer_pool(void *pool)
{
    REQUIRE_EQ(filch_pool_wait(pool, SECOND), -EDEADLK);
}

static void try_from_another_pool(void *pool)
{
    filch_pool *other = POOL(0);
    filch_run(other, try_to_wait_for_outer_pool, pool);
    REQUIRE_OK(filch_pool_destroy(other));
}

TEST(task_cannot_wait_for_its_own_pool_from_a_run_in_another)
{
    filch_pool *pool = POOL(0);
    run_on_worker(pool, try_from_another_pool, pool);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void use_a_private_pool(void *runs)
{
    filch_pool *inner = POOL(.parallelism = 2);
    submit_many(inner, increment, runs, 100);
    settle(inner);
    REQUIRE_OK(filch_pool_destroy(inner));
}

TEST(task_may_make_wait_for_and_destroy_another_pool)
{
    atomic_int runs = 0;
    filch_pool *pool = POOL(.parallelism = 2);
    submit_many(pool, use_a_private_pool, &runs, 10);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(runs, 1000);
}
