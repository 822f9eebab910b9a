/* Exit is prompt and silent, whatever the pools are doing. A hang here fails by timeout. */
#include "support/support.h"

#include <stdlib.h>
#include <unistd.h>

static gate never_opened = GATE_CLOSED;
static filch_pool *pool;

static void fork_for_ever(void *unused)
{
    REQUIRE_EQ(fib_by_joins(nullptr, 15), 610);
    REQUIRE_OK(filch_submit(nullptr, fork_for_ever, unused));
}

static void exit_with_busy_pools(void *unused)
{
    pool = POOL(.parallelism = 3);
    occupy(pool, &never_opened, 1);
    occupy(nullptr, &never_opened, 1);
    submit_many(pool, fork_for_ever, unused, 2);
    REQUIRE_OK(filch_timer_start(pool, nullptr, do_nothing, nullptr, 0, MICROSECOND));
    WAIT_UNTIL(stats_of(pool).tasks_run > 10);
    exit(0);
}

TEST(exit_waits_for_no_task)
{
    require_child_succeeds(exit_with_busy_pools, nullptr);
}

static void exit_now(void *unused)
{
    (void)unused;
    exit(0);
}

static void let_a_task_exit(void *unused)
{
    run_on_worker(nullptr, exit_now, unused);
    _exit(1);
}

TEST(task_may_call_exit)
{
    require_child_succeeds(let_a_task_exit, nullptr);
}

static atomic_int runs;

static void finish_work_at_exit(void)
{
    submit_many(pool, increment, &runs, 100);
    run_on_worker(nullptr, increment, &runs);
    REQUIRE_OK(filch_pool_destroy(pool));
    _exit(runs == 101 ? 0 : 1);
}

static void exit_through_a_handler(void *unused)
{
    REQUIRE_OK(atexit(finish_work_at_exit));
    pool = POOL(0);
    run_on_worker(nullptr, do_nothing, unused);
    exit(2);
}

TEST(pools_still_work_in_exit_handlers)
{
    require_child_succeeds(exit_through_a_handler, nullptr);
}
