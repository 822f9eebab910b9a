/* Parking loses no wake-up, and a pool with nothing to do does nothing. */
#include "support/support.h"

static const filch_config parkers[] = {
    {.parallelism = 1, .max_workers = 1, .spin_ns = -1},
    {.parallelism = 2, .max_workers = 2, .spin_ns = -1},
    {.parallelism = 2, .max_workers = 2, .spin_ns = 2 * MICROSECOND},
    {.parallelism = 4, .max_workers = 4},
};

/* Sweeps the moments around which a worker gives up and parks. */
static void pause_near_parking(int round)
{
    compute_ns(round % 4 ? round % 50 * 40 : round % 301 * 100);
}

/* Lingers, so that the next submission can come both before and after the worker's last look. */
static void count_and_linger(void *runs)
{
    compute_ns(atomic_fetch_add((atomic_int *)runs, 1) % 7 * 100);
}

TEST_EACH(lone_task_runs_with_no_later_call_to_rescue_it, i, COUNT_OF(parkers))
{
    filch_pool *pool = make_pool(&parkers[i]);
    atomic_int runs = 0;
    REPEAT_FOR (SECOND / 2, round) {
        REQUIRE_OK(filch_submit(pool, count_and_linger, &runs));
        SPIN_UNTIL(runs == round + 1);
        pause_near_parking(round);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST_EACH(submit_one_and_wait_never_hangs_or_returns_early, i, COUNT_OF(parkers))
{
    filch_pool *pool = make_pool(&parkers[i]);
    int runs = 0;
    REPEAT_FOR (SECOND / 4, round) {
        run_on_worker(pool, ledger_mark, &runs);
        REQUIRE_EQ(runs, round + 1);
        pause_near_parking(round);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(pool_at_rest_wakes_no_thread)
{
    filch_pool *pool = POOL(.min_workers = 2, .parallelism = 4);
    submit_many(pool, do_nothing, nullptr, 10000);
    REQUIRE_EQ(fib_by_joins(pool, 20), 6765);
    REQUIRE_OK(filch_timer_start(pool, nullptr, do_nothing, nullptr, HOUR, HOUR));
    settle(pool);
    await_silence("filch");
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST_EACH(pool_whose_only_task_sleeps_wakes_no_thread, declared, 2)
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = POOL(.parallelism = 1);
    REQUIRE_OK(filch_submit(pool, declared ? gate_pass_declared : gate_pass, &closed));
    WAIT_UNTIL(closed.arrived == 1);
    await_silence("filch");
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(paused_pool_with_a_backlog_wakes_no_thread)
{
    filch_pool *pool = POOL(.min_workers = 2);
    REQUIRE_OK(filch_pool_pause(pool));
    submit_many(pool, do_nothing, nullptr, 100);
    await_silence("filch");
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(trickle_of_tasks_wakes_about_one_worker_each)
{
    enum { TASKS = 100 };
    filch_pool *pool = fixed_pool(16);
    WAIT_UNTIL(stats_of(pool).workers_parked == 16);
    uint64_t before = stats_of(pool).wakeups;
    for (int i = 0; i < TASKS; i++) {
        run_on_worker(pool, do_nothing, nullptr);
        WAIT_UNTIL(stats_of(pool).workers_parked == 16);
    }
    REQUIRE_GE(stats_of(pool).wakeups - before, TASKS);
    REQUIRE_LE(stats_of(pool).wakeups - before, TASKS * 3 / 2);
    REQUIRE_OK(filch_pool_destroy(pool));
}
