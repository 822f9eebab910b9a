/* The faults that random programs have found, each in its smallest form. */
#include "support/support.h"

static filch_pool *pool;
static filch_timer *timer;
static atomic_int runs;

static void cancel_own_timer_on_third_run(void *unused)
{
    (void)unused;
    if (++runs == 3)
        REQUIRE_EQ(filch_timer_cancel(timer), -EBUSY);
}

static void start_and_await_timer(void *unused)
{
    (void)unused;
    REQUIRE_OK(filch_timer_start(NULL, &timer, cancel_own_timer_on_third_run, NULL, 0, MICROSECOND));
    REQUIRE_EQ(filch_timer_wait(timer, FILCH_FOREVER), -ECANCELED);
    filch_timer_release(timer);
}

TEST(only_worker_runs_the_periodic_timer_that_it_waits_for)
{
    pool = fixed_pool(1);
    run_on_worker(pool, start_and_await_timer, NULL);
    REQUIRE_EQ(runs, 3);
    REQUIRE_OK(filch_pool_destroy(pool));
}
