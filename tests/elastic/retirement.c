/* Workers retire down to the minimum, and the bounds can change under load. */
#include "support/support.h"

TEST_EACH(workers_released_together_retire_to_exactly_the_minimum, minimum, 4)
{
    filch_pool *pool = POOL(.min_workers = (unsigned)minimum, .max_workers = 6, .parallelism = 6,
                            .idle_timeout_ms = 2);
    for (int round = 0; round < 3; round++) {
        gate closed = GATE_CLOSED;
        occupy(pool, &closed, 6);
        gate_open(&closed);
        settle(pool);
        uint64_t started = stats_of(pool).threads_started;
        WAIT_UNTIL(stats_of(pool).workers_alive <= (unsigned)minimum);
        sleep_ns(10 * MILLISECOND);
        REQUIRE_EQ(stats_of(pool).workers_alive, minimum);
        REQUIRE_EQ(stats_of(pool).threads_started, started);
    }
    /* The manager is the one other thread. */
    WAIT_UNTIL(list_threads("filch", nullptr) == minimum + 1);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(worker_stays_until_its_idle_timeout)
{
    filch_pool *pool = POOL(.max_workers = 1, .idle_timeout_ms = 3600000);
    run_on_worker(pool, do_nothing, nullptr);
    sleep_ns(20 * MILLISECOND);
    REQUIRE_EQ(stats_of(pool).workers_alive, 1);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(trickle_of_tasks_does_not_keep_surplus_workers_alive)
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = POOL(.parallelism = 8, .idle_timeout_ms = 50);
    occupy(pool, &closed, 8);
    gate_open(&closed);
    WAIT_UNTIL((run_on_worker(pool, do_nothing, nullptr), stats_of(pool).workers_alive <= 2));
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(task_that_arrives_as_the_last_worker_retires_runs)
{
    atomic_int runs = 0;
    filch_pool *pool = POOL(.max_workers = 1, .idle_timeout_ms = 1, .spin_ns = -1);
    int64_t gap = MILLISECOND;
    for (int round = 1; round <= 300; round++) {
        uint64_t started = stats_of(pool).threads_started;
        REQUIRE_OK(filch_submit(pool, increment, &runs));
        SPIN_UNTIL(runs == round);
        /* Homes in on the moment of retirement. */
        gap += (stats_of(pool).threads_started > started ? -10 : 10) * MICROSECOND;
        compute_ns(gap);
        REQUIRE_LE(stats_of(pool).workers_alive, 1);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(raising_the_minimum_starts_workers_and_lowering_it_retires_them)
{
    filch_pool *pool = POOL(.idle_timeout_ms = 1);
    REQUIRE_OK(filch_pool_resize(pool, 5, 5));
    REQUIRE_EQ(filch_pool_parallelism(pool), 5);
    WAIT_UNTIL(stats_of(pool).workers_parked == 5);
    REQUIRE_OK(filch_pool_resize(pool, 2, 0));
    WAIT_UNTIL(stats_of(pool).workers_alive == 2);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(raising_the_maximum_relieves_a_saturated_pool)
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = POOL(.max_workers = 2);
    occupy(pool, &closed, 2);
    submit_many(pool, gate_pass, &closed, 68);
    REQUIRE_OK(filch_pool_resize(pool, 0, 70));
    WAIT_UNTIL(closed.arrived == 70);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST_EACH(workers_past_a_lowered_maximum_retire_when_their_task_ends, busy, 2)
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = POOL(.min_workers = 6, .idle_timeout_ms = 3600000);
    occupy(pool, &closed, busy ? 6 : 0);
    REQUIRE_OK(filch_pool_resize(pool, 0, 2));
    REQUIRE_LE(filch_pool_parallelism(pool), 2);
    gate_open(&closed);
    WAIT_UNTIL(stats_of(pool).workers_alive <= 2);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(bad_bounds_change_nothing)
{
    filch_pool *pool = fixed_pool(3);
    REQUIRE_EQ(filch_pool_resize(pool, 3, 2), -EINVAL);
    REQUIRE_EQ(filch_pool_resize(pool, 0, FILCH_MAX_WORKERS + 1), -EINVAL);
    REQUIRE_EQ(filch_pool_resize(pool, FILCH_MAX_WORKERS + 1, 0), -EINVAL);
    REQUIRE_EQ(filch_pool_parallelism(pool), 3);
    REQUIRE_EQ(stats_of(pool).workers_alive, 3);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static atomic_int stop;

static void *shrink_and_grow(void *pool)
{
    for (unsigned round = 0; !stop; round++) {
        unsigned maximum = 1 + round * 5 % 8;
        REQUIRE_OK(filch_pool_resize(pool, round % 3 ? maximum : 0, maximum));
        sleep_ns(100 * MICROSECOND);
    }
    return nullptr;
}

static void *pause_and_resume(void *pool)
{
    while (!stop) {
        REQUIRE_OK(filch_pool_pause(pool));
        sleep_ns(20 * MICROSECOND);
        REQUIRE_OK(filch_pool_resume(pool));
        sleep_ns(100 * MICROSECOND);
    }
    return nullptr;
}

static void fork_and_leave_children(void *runs)
{
    submit_many(nullptr, increment, runs, 20);
    REQUIRE_EQ(fib_by_joins(nullptr, 12), 144);
}

TEST(resizing_and_pausing_under_load_loses_nothing)
{
    atomic_int runs = 0;
    filch_pool *pool = POOL(.idle_timeout_ms = 1);
    pthread_t resizer = spawn_thread(shrink_and_grow, pool);
    pthread_t pauser = spawn_thread(pause_and_resume, pool);
    REPEAT_FOR (SECOND / 2, round) {
        submit_many(pool, fork_and_leave_children, &runs, 50);
        settle(pool);
        REQUIRE_EQ(runs, 1000 * (round + 1));
    }
    stop = 1;
    join_thread(resizer);
    join_thread(pauser);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static gate maximum_is_lowered = GATE_CLOSED;

static void leave_children_behind(void *runs)
{
    static meeting everyone = {.expected = 4};
    meet(&everyone);
    submit_many(nullptr, increment, runs, 100);
    gate_pass(&maximum_is_lowered);
}

TEST(nothing_is_left_in_a_retired_worker)
{
    atomic_int runs = 0;
    filch_pool *pool = fixed_pool(4);
    submit_many(pool, leave_children_behind, &runs, 4);
    WAIT_UNTIL(maximum_is_lowered.arrived == 4);
    REQUIRE_OK(filch_pool_pause(pool));
    REQUIRE_OK(filch_pool_resize(pool, 1, 1));
    gate_open(&maximum_is_lowered);
    WAIT_UNTIL(stats_of(pool).workers_alive == 1);
    REQUIRE_OK(filch_pool_resume(pool));
    WAIT_UNTIL(runs == 400);
    REQUIRE_OK(filch_pool_destroy(pool));
}
