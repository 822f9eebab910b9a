/* Groups that limit how many of their tasks run at once. */
#include "support/support.h"

static filch_pool *pool;
static filch_group *group;

static void make_group(unsigned limit)
{
    REQUIRE_OK(filch_group_create_with(pool, &group, &(filch_group_options){.limit = limit}));
}

static void tear_down(void)
{
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(pool));
}

enum { TASKS = SCALED(50000) };

/* Plain, so that ThreadSanitizer checks the hand-over from each task to the next. */
static int next_in_line;

static void take_turn(void *number)
{
    REQUIRE_EQ(next_in_line++, AS_INT(number));
}

static void queue_in_line_and_wait(void *unused)
{
    (void)unused;
    for (int i = 0; i < TASKS; i++)
        REQUIRE_OK(filch_group_submit(group, take_turn, AS_POINTER(i)));
    REQUIRE_OK(filch_group_wait(group, FILCH_FOREVER));
    REQUIRE_EQ(next_in_line, TASKS);
}

TEST_EACH(limit_of_one_makes_a_serial_queue, variant, 4)
{
    pool = fixed_pool(variant & 1 ? 4 : 1);
    make_group(1);
    if (variant & 2)
        run_on_worker(pool, queue_in_line_and_wait, nullptr);
    else
        queue_in_line_and_wait(nullptr);
    tear_down();
}

static crowd running;
static atomic_int runs;

static void linger(void *unused)
{
    (void)unused;
    crowd_enter(&running);
    if (runs++ % 16 == 0)
        sched_yield();
    crowd_leave(&running);
}

static void submit_lingerers(void *unused)
{
    for (int i = 0; i < 500; i++)
        REQUIRE_OK(filch_group_submit(group, linger, unused));
    REQUIRE_OK(filch_group_wait(group, FILCH_FOREVER));
}

TEST_EACH(limit_holds_against_many_submitters_and_waiters, extra, 3)
{
    pool = POOL(.parallelism = 8);
    make_group(1 + (unsigned)extra);
    submit_many(pool, submit_lingerers, nullptr, 8);
    settle(pool);
    REQUIRE_EQ(runs, 4000);
    REQUIRE_LE(running.peak, 1 + extra);
    tear_down();
}

TEST(flood_of_sleepers_under_a_limit_leaves_room_for_quick_tasks)
{
    gate closed = GATE_CLOSED;
    pool = fixed_pool(4);
    make_group(3);
    for (int i = 0; i < 1000; i++)
        REQUIRE_OK(filch_group_submit(group, gate_pass, &closed));
    submit_many(pool, increment, &runs, 1000);
    WAIT_UNTIL(runs == 1000 && closed.arrived >= 3);
    REQUIRE_EQ(closed.arrived, 3);
    REQUIRE_EQ(stats_of(pool).tasks_queued, 997);
    gate_open(&closed);
    tear_down();
    REQUIRE_EQ(closed.arrived, 1000);
}

TEST(cancelling_a_long_serial_queue_reports_each_task)
{
    gate closed = GATE_CLOSED;
    tally counts = {};
    pool = POOL(.stack_size = UNDER_TSAN ? 0 : 256 * 1024);
    make_group(1);
    REQUIRE_OK(filch_group_submit(group, gate_pass, &closed));
    for (int i = 0; i < TASKS; i++)
        REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group));
    filch_group_cancel(group);
    gate_open(&closed);
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), -ECANCELED);
    REQUIRE_TALLY(counts, 0, TASKS);
    tear_down();
}

static void *take_turn_async(void *number)
{
    take_turn(number);
    return nullptr;
}

static void queue_futures_and_await_the_last(void *unused)
{
    filch_future *futures[10];
    (void)unused;
    for (int i = 0; i < 10; i++)
        REQUIRE_OK(filch_async_with(pool, &futures[i], take_turn_async, AS_POINTER(i),
                                    &(filch_task_options){.group = group}));
    REQUIRE_OK(filch_future_get(futures[9], nullptr, FILCH_FOREVER));
    for (int i = 0; i < 10; i++)
        filch_future_release(futures[i]);
}

TEST_EACH(awaited_future_keeps_its_place_in_a_serial_queue, extra_workers, 2)
{
    pool = fixed_pool(1 + (unsigned)extra_workers);
    make_group(1);
    run_on_worker(pool, queue_futures_and_await_the_last, nullptr);
    REQUIRE_EQ(next_in_line, 10);
    tear_down();
}

TEST(tasks_held_by_a_group_count_for_the_queue_limit)
{
    gate closed = GATE_CLOSED;
    tally counts = {};
    pool = POOL(.queue_limit = 2);
    make_group(1);
    REQUIRE_OK(filch_group_submit(group, gate_pass, &closed));
    WAIT_UNTIL(closed.arrived == 1);
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group, .no_wait = true));
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group, .no_wait = true));
    REQUIRE_EQ(SUBMIT_TALLIED(pool, &counts, .group = group, .no_wait = true), -EAGAIN);
    gate_open(&closed);
    tear_down();
    REQUIRE_TALLY(counts, 2, 0);
}

static void wait_for_the_next_in_line(void *unused)
{
    filch_future *next;
    filch_task_options options = {.group = group};
    REQUIRE_OK(filch_async_with(pool, &next, identity, unused, &options));
    REQUIRE_EQ(filch_future_get(next, nullptr, FILCH_FOREVER), -EDEADLK);
    filch_future_release(next);
}

TEST(task_of_a_serial_queue_cannot_wait_for_a_later_one)
{
    pool = POOL(0);
    make_group(1);
    REQUIRE_OK(filch_group_submit(group, wait_for_the_next_in_line, nullptr));
    REQUIRE_OK(filch_group_wait(group, FILCH_FOREVER));
    REQUIRE_EQ(stats_of(pool).tasks_run, 2);
    tear_down();
}

static thread_local bool is_waiting;

static void require_no_wait_below(void *unused)
{
    (void)unused;
    REQUIRE(!is_waiting);
}

static void wait_for_a_delayed_future(void *unused)
{
    filch_future *delayed;
    filch_task_options options = {.group = group, .delay_ns = 20 * MILLISECOND};
    REQUIRE_OK(filch_async_with(pool, &delayed, identity, unused, &options));
    REQUIRE_OK(filch_group_submit(group, require_no_wait_below, nullptr));
    is_waiting = true;
    REQUIRE_OK(filch_future_get(delayed, nullptr, FILCH_FOREVER));
    is_waiting = false;
    filch_future_release(delayed);
}

TEST(wait_for_a_delayed_future_runs_no_other_task_while_the_group_has_room)
{
    pool = fixed_pool(1);
    make_group(8);
    run_on_worker(pool, wait_for_a_delayed_future, nullptr);
    tear_down();
}

/* Returns how long it takes to wait for the last of a line that has so many others in front. */
static int64_t time_line_behind(int unrelated)
{
    filch_future *last;
    make_group(1);
    submit_many(pool, do_nothing, nullptr, unrelated);
    for (int i = 0; i < 5000; i++)
        REQUIRE_OK(filch_group_submit(group, do_nothing, nullptr));
    REQUIRE_OK(
        filch_async_with(pool, &last, identity, nullptr, &(filch_task_options){.group = group}));
    int64_t began = now_ns();
    REQUIRE_OK(filch_future_get(last, nullptr, FILCH_FOREVER));
    int64_t taken = now_ns() - began;
    filch_future_release(last);
    filch_group_destroy(group);
    return taken;
}

static void compare_lines(void *unused)
{
    (void)unused;
    int64_t alone = time_line_behind(0);
    REQUIRE_LE(time_line_behind(500000), 10 * alone + SECOND);
}

TEST(waiter_passes_unrelated_tasks_once_and_not_once_for_each_task_ahead_in_line)
{
    pool = fixed_pool(1);
    run_on_worker(pool, compare_lines, nullptr);
    REQUIRE_OK(filch_pool_destroy(pool));
}
