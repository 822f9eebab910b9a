/* When timers and delayed tasks run. Being late is never an error here; being early is. */
#include "support/support.h"

static filch_pool *pool;
static atomic_int runs;

static void require_due(void *due)
{
    REQUIRE_GE(now_ns(), *(int64_t *)due);
    runs++;
}

TEST(timers_and_delayed_tasks_are_never_early)
{
    static int64_t due[2000];
    pool = POOL(.parallelism = 2);
    for (size_t i = 0; i < COUNT_OF(due); i++) {
        int64_t delay = (int64_t)(i * 7919 % 30011) * MICROSECOND;
        due[i] = now_ns() + delay;
        if (i % 2)
            REQUIRE_OK(filch_timer_start(pool, nullptr, require_due, &due[i], delay, 0));
        else
            REQUIRE_OK(filch_submit_with(pool, require_due, &due[i],
                                         &(filch_task_options){.delay_ns = delay}));
    }
    settle(pool);
    REQUIRE_EQ(runs, COUNT_OF(due));
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(nearer_timer_overtakes_distant_ones)
{
    filch_timer *distant[3];
    const int64_t delays[] = {HOUR, FILCH_FOREVER - 1, FILCH_FOREVER};
    pool = POOL(0);
    for (int i = 0; i < 3; i++)
        REQUIRE_OK(filch_timer_start(pool, &distant[i], increment, &runs, delays[i], 0));
    for (int round = 1; round <= 300; round++) {
        REQUIRE_OK(filch_timer_start(pool, nullptr, increment, &runs, round % 60 * MICROSECOND, 0));
        SPIN_UNTIL(runs == round);
    }
    for (int i = 0; i < 3; i++) {
        REQUIRE_OK(filch_timer_cancel(distant[i]));
        filch_timer_release(distant[i]);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(runs, 300);
}

static filch_timer *timer;
static int64_t first_due;
static crowd running;

enum { PERIOD = 1000000 };

static void tick_slowly_at_times(void *unused)
{
    (void)unused;
    crowd_enter(&running);
    REQUIRE_GE(now_ns(), first_due + (int64_t)runs * PERIOD);
    if (runs % 5 == 0)
        sleep_ns(3L * PERIOD);
    if (++runs == 20)
        REQUIRE_EQ(filch_timer_cancel(timer), -EBUSY);
    REQUIRE_EQ(filch_cancelled(), runs == 20);
    crowd_leave(&running);
}

TEST(periodic_runs_never_overlap_and_the_task_may_stop_them)
{
    pool = POOL(.parallelism = 4);
    first_due = now_ns();
    REQUIRE_OK(filch_timer_start(pool, &timer, tick_slowly_at_times, nullptr, 0, PERIOD));
    REQUIRE_EQ(filch_timer_wait(timer, FILCH_FOREVER), -ECANCELED);
    filch_timer_release(timer);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(runs, 20);
    REQUIRE_EQ(running.peak, 1);
}

/* Each run ends late in a period. A timer that counted from there, or caught up on what it had
 * missed, would never again start a run early in a period. */
static void tick_until_seen_on_the_grid(void *unused)
{
    (void)unused;
    const int64_t period = 10L * PERIOD;
    int64_t phase = (now_ns() - first_due) % period;
    if (runs++ > 0 && phase < period / 2)
        filch_timer_cancel(timer);
    else
        sleep_ns(2 * period - phase + period / 2);
}

TEST(periodic_runs_skip_what_they_missed_and_stay_on_their_grid)
{
    pool = POOL(.min_workers = 1);
    REQUIRE_OK(filch_pool_pause(pool));
    /* The grid is known only as exactly as the moment of the start. */
    do {
        if (timer)
            REQUIRE_OK(filch_timer_cancel(timer));
        filch_timer_release(timer);
        first_due = now_ns();
        REQUIRE_OK(
            filch_timer_start(pool, &timer, tick_until_seen_on_the_grid, nullptr, 0, 10L * PERIOD));
    } while (now_ns() - first_due > 2L * PERIOD);
    REQUIRE_OK(filch_pool_resume(pool));
    REQUIRE_EQ(filch_timer_wait(timer, 20 * SECOND), -ECANCELED);
    filch_timer_release(timer);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(timer_with_an_endless_period_runs_once)
{
    pool = POOL(0);
    REQUIRE_OK(filch_timer_start(pool, nullptr, increment, &runs, 1, FILCH_FOREVER));
    WAIT_UNTIL(runs > 0);
    settle(pool);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(runs, 1);
}

TEST(timer_gets_a_stand_in_when_the_workers_are_blocked)
{
    gate closed = GATE_CLOSED;
    pool = POOL(.parallelism = 1);
    REQUIRE_OK(filch_timer_start(pool, nullptr, increment, &runs, 10 * MILLISECOND, 0));
    occupy(pool, &closed, 1);
    WAIT_UNTIL(runs == 1);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(timer_fires_after_every_worker_has_retired)
{
    pool = POOL(.idle_timeout_ms = 1);
    run_on_worker(pool, do_nothing, nullptr);
    REQUIRE_OK(filch_timer_start(pool, nullptr, increment, &runs, 30 * MILLISECOND, 0));
    WAIT_UNTIL(runs == 1);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(bad_timers_are_refused)
{
    filch_group *group;
    pool = POOL(0);
    REQUIRE_OK(filch_group_create(pool, &group));
    REQUIRE_EQ(filch_timer_start(pool, &timer, nullptr, nullptr, 1, 0), -EINVAL);
    REQUIRE_EQ(filch_timer_start(pool, &timer, increment, &runs, -1, 0), -EINVAL);
    REQUIRE_EQ(filch_timer_start(pool, &timer, increment, &runs, 0, -1), -EINVAL);
    REQUIRE_EQ(filch_timer_start_with(pool, &timer, increment, &runs, 0, 0,
                                      &(filch_task_options){.delay_ns = 1}),
               -EINVAL);
    REQUIRE_EQ(filch_timer_start_with(pool, &timer, increment, &runs, 0, 1,
                                      &(filch_task_options){.group = group}),
               -EINVAL);
    REQUIRE_EQ(filch_timer_cancel(nullptr), -EINVAL);
    REQUIRE_EQ(filch_timer_wait(nullptr, 0), -EINVAL);
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(runs, 0);
}
