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
    REQUIRE_OK(
        filch_timer_start(nullptr, &timer, cancel_own_timer_on_third_run, nullptr, 0, MICROSECOND));
    REQUIRE_EQ(filch_timer_wait(timer, FILCH_FOREVER), -ECANCELED);
    filch_timer_release(timer);
}

TEST(only_worker_runs_the_periodic_timer_that_it_waits_for)
{
    pool = fixed_pool(1);
    run_on_worker(pool, start_and_await_timer, nullptr);
    REQUIRE_EQ(runs, 3);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static filch_promise *promise;
static filch_future *source;

static void *continue_with_nothing(void *arg, void *result, int status)
{
    (void)arg, (void)status;
    return result;
}

/* The any-of's one input is queued when the promise is kept. */
static void *await_any_of(void *unused)
{
    filch_future *input, *any;
    REQUIRE_OK(filch_future_then(source, &input, continue_with_nothing, nullptr));
    REQUIRE_OK(filch_future_any(nullptr, &any, &input, 1));
    REQUIRE_OK(filch_future_get(any, nullptr, FILCH_FOREVER));
    filch_future_release(any);
    filch_future_release(input);
    return unused;
}

static void keep_promise_and_await(void *future)
{
    REQUIRE_OK(filch_promise_fulfil(promise, nullptr));
    REQUIRE_OK(filch_future_get(future, nullptr, FILCH_FOREVER));
}

TEST_EACH(waiter_for_any_of_notices_that_the_spare_thread_has_gone, by_resizing, 2)
{
    filch_future *waiter;
    pool = fixed_pool(2);
    REQUIRE_OK(filch_promise_create(pool, &promise, &source));
    REQUIRE_OK(filch_async(pool, &waiter, await_any_of, nullptr));
    WAIT_UNTIL(stats_of(pool).workers_blocked == 1 && stats_of(pool).workers_parked == 1);
    if (by_resizing) {
        REQUIRE_OK(filch_pool_resize(pool, 1, 1));
        keep_promise_and_await(waiter);
    } else {
        run_on_worker(pool, keep_promise_and_await, waiter);
    }
    filch_future_release(waiter);
    filch_future_release(source);
    filch_promise_release(promise);
    REQUIRE_OK(filch_pool_destroy(pool));
}

/* The system's own minimum is higher on some processors. */
TEST(smallest_stack_size_is_accepted)
{
    pool = POOL(.stack_size = 64 << 10);
    run_on_worker(pool, increment, &runs);
    REQUIRE_EQ(runs, 1);
    REQUIRE_OK(filch_pool_destroy(pool));
}
