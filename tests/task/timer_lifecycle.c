/* Cancelling timers, and what wait, pause, drain and discard do with pending ones. */
#include "support/support.h"

static filch_pool *pool;

static filch_timer *start_tallied(tally *counts, int64_t delay, int64_t period)
{
    filch_timer *timer;
    REQUIRE_OK(filch_timer_start_with(pool, &timer, tally_run, counts, delay, period,
                                      &(filch_task_options){.done = tally_done}));
    return timer;
}

TEST_EACH(cancelling_a_pending_timer_ends_it_in_the_call, periodic, 2)
{
    tally counts = {};
    pool = POOL(0);
    filch_timer *timer = start_tallied(&counts, HOUR, periodic * HOUR);
    REQUIRE_EQ(filch_timer_wait(timer, MILLISECOND), -ETIMEDOUT);
    REQUIRE_EQ(filch_pool_wait(pool, MILLISECOND), periodic ? 0 : -ETIMEDOUT);
    REQUIRE_OK(filch_timer_cancel(timer));
    REQUIRE_TALLY(counts, 0, 1);
    REQUIRE_EQ(filch_timer_cancel(timer), -EALREADY);
    REQUIRE_EQ(filch_timer_wait(timer, 0), -ECANCELED);
    settle(pool);
    filch_timer_release(timer);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_TALLY(counts, 0, 1);
}

static void *cancel_shortly(void *timer)
{
    sleep_ns(5 * MILLISECOND);
    REQUIRE_OK(filch_timer_cancel(timer));
    return nullptr;
}

TEST(cancelling_the_last_timer_releases_a_waiter_for_the_pool)
{
    tally counts = {};
    pool = POOL(0);
    filch_timer *timer = start_tallied(&counts, HOUR, 0);
    pthread_t canceller = spawn_thread(cancel_shortly, timer);
    settle(pool);
    REQUIRE_TALLY(counts, 0, 1);
    join_thread(canceller);
    filch_timer_release(timer);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(one_shot_timer_ends_with_its_run)
{
    tally counts = {};
    pool = POOL(0);
    filch_timer *timer = start_tallied(&counts, MILLISECOND, 0);
    REQUIRE_OK(filch_timer_wait(timer, FILCH_FOREVER));
    REQUIRE_TALLY(counts, 1, 0);
    REQUIRE_EQ(filch_timer_cancel(timer), -EALREADY);
    filch_timer_release(timer);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST_EACH(cancel_that_races_with_a_run_reports_the_truth, periodic, 2)
{
    pool = POOL(.parallelism = 2);
    REPEAT_FOR (SECOND / 4, round) {
        tally counts = {};
        filch_timer *timer = start_tallied(&counts, round % 2 * MICROSECOND, periodic);
        compute_ns(round % 200 * 500L);
        int status = filch_timer_cancel(timer);
        int runs_by_then = counts.runs;
        bool was_cancelled = periodic || status == 0;
        REQUIRE_EQ(filch_timer_wait(timer, status ? FILCH_FOREVER : 0), -ECANCELED * was_cancelled);
        filch_timer_release(timer);
        REQUIRE_LE(counts.runs, runs_by_then + (status == -EBUSY));
        REQUIRE_EQ(counts.cancelled, was_cancelled);
        REQUIRE_EQ(counts.finished, !was_cancelled);
        REQUIRE(periodic || counts.runs == !was_cancelled);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(due_timers_wait_for_the_resume_and_then_run_once)
{
    tally once = {};
    tally periodic = {};
    pool = POOL(0);
    REQUIRE_OK(filch_pool_pause(pool));
    filch_timer_release(start_tallied(&once, MILLISECOND, 0));
    filch_timer *timer = start_tallied(&periodic, 0, 5 * MILLISECOND);
    sleep_ns(50 * MILLISECOND);
    REQUIRE_EQ(once.runs + periodic.runs, 0);

    int64_t start = now_ns();
    REQUIRE_OK(filch_pool_resume(pool));
    WAIT_UNTIL(once.finished == 1 && periodic.runs >= 1);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_LE(periodic.runs, 2 + (now_ns() - start) / (5 * MILLISECOND));
    filch_timer_release(timer);
}

TEST(drain_runs_one_shot_timers_and_cancels_periodic_ones)
{
    tally once = {};
    tally rapid = {};
    tally distant = {};
    pool = POOL(0);
    filch_timer_release(start_tallied(&rapid, 0, 1));
    filch_timer_release(start_tallied(&distant, HOUR, HOUR));
    WAIT_UNTIL(rapid.runs > 3);
    filch_timer_release(start_tallied(&once, 10 * MILLISECOND, 0));
    REQUIRE_OK(filch_pool_shutdown(pool, FILCH_DRAIN, FILCH_FOREVER));
    REQUIRE_TALLY(once, 1, 0);
    REQUIRE_TALLY(distant, 0, 1);
    REQUIRE(rapid.cancelled == 1 && rapid.finished == 0);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static gate closed = GATE_CLOSED;

static void start_periodic_timer_late(void *counts)
{
    gate_pass(&closed);
    int status = filch_timer_start_with(nullptr, nullptr, tally_run, counts, HOUR, HOUR,
                                        &(filch_task_options){.done = tally_done});
    if (status == -ESHUTDOWN)
        tally_done(counts, -ECANCELED);
}

TEST(periodic_timer_started_during_a_drain_does_not_outlive_it)
{
    tally counts = {};
    pool = POOL(0);
    REQUIRE_OK(filch_submit(pool, start_periodic_timer_late, &counts));
    REQUIRE_EQ(filch_pool_shutdown(pool, FILCH_DRAIN, MILLISECOND), -ETIMEDOUT);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_TALLY(counts, 0, 1);
}

TEST(discard_cancels_every_timer)
{
    tally counts = {};
    pool = POOL(0);
    filch_timer *once = start_tallied(&counts, HOUR, 0);
    filch_timer *periodic = start_tallied(&counts, HOUR, HOUR);
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .delay_ns = HOUR));
    REQUIRE_OK(filch_pool_shutdown(pool, FILCH_DISCARD, FILCH_FOREVER));
    REQUIRE_TALLY(counts, 0, 3);
    REQUIRE_EQ(filch_timer_wait(once, 0), -ECANCELED);
    REQUIRE_EQ(filch_timer_wait(periodic, 0), -ECANCELED);
    filch_timer_release(once);
    filch_timer_release(periodic);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(memory_of_cancelled_timers_returns_long_before_they_were_due)
{
    enum { COUNT = SCALED(300000) };
    static filch_timer *timers[COUNT];
    test_heap heap = {};
    tally counts = {};
    pool = POOL(.allocator = heap_allocator(&heap));
    for (int i = 0; i < COUNT; i++)
        timers[i] = start_tallied(&counts, HOUR + i % 1009 * SECOND, 0);
    sleep_ns(10 * MILLISECOND);
    for (int i = 0; i < COUNT; i++) {
        REQUIRE_OK(filch_timer_cancel(timers[i]));
        filch_timer_release(timers[i]);
    }
    REQUIRE_TALLY(counts, 0, COUNT);
    WAIT_UNTIL(heap.live_bytes < 1024L * 1024);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(heap.live_blocks, 0);
}
