/* Giving up a pool without waiting for it. */
#include "task/futures.h"

static test_heap heap;
static filch_pool *pool;
static tally counts;
static gate blocker = GATE_CLOSED;
static atomic_int closings;

static void set_up(void)
{
    pool = POOL(.min_workers = 2, .allocator = heap_allocator(&heap));
}

static void note_closed(void *tasks)
{
    REQUIRE_TALLY(counts, AS_INT(tasks), 0);
    closings++;
}

static void await_end(int calls)
{
    WAIT_UNTIL(closings == calls && heap.live_blocks == 0 && list_threads("filch", nullptr) == 0);
    REQUIRE_EQ(closings, calls);
}

static void submit_more_after_the_gate(void *unused)
{
    (void)unused;
    gate_pass(&blocker);
    REQUIRE_OK(SUBMIT_TALLIED(nullptr, &counts, .delay_ns = 0));
    REQUIRE_OK(SUBMIT_TALLIED(nullptr, &counts, .delay_ns = 5 * MILLISECOND));
}

TEST_EACH(closing_returns_at_once_and_the_pool_drains_and_frees_itself, is_paused, 2)
{
    set_up();
    if (is_paused)
        REQUIRE_OK(filch_pool_pause(pool));
    REQUIRE_OK(filch_submit(pool, submit_more_after_the_gate, nullptr));
    REQUIRE_OK(filch_timer_start(pool, nullptr, do_nothing, nullptr, HOUR, HOUR));
    for (int i = 0; i < 100; i++)
        REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .delay_ns = 0));
    filch_pool_close(pool, note_closed, AS_POINTER(102));
    WAIT_UNTIL(counts.finished == 100);
    REQUIRE_EQ(closings, 0);
    gate_open(&blocker);
    await_end(1);
}

TEST_EACH(idle_pool_may_be_closed_with_or_without_a_callback, variant, 4)
{
    set_up();
    if (variant & 2)
        REQUIRE_OK(filch_pool_shutdown(pool, FILCH_DRAIN, FILCH_FOREVER));
    filch_pool_close(pool, variant & 1 ? note_closed : nullptr, nullptr);
    await_end(variant & 1);
}

static void close_own_pool(void *unused)
{
    (void)unused;
    filch_pool_close(pool, note_closed, AS_POINTER(1));
    REQUIRE_EQ(fib_by_joins(nullptr, 15), 610);
    REQUIRE_OK(SUBMIT_TALLIED(nullptr, &counts, .delay_ns = 0));
    REQUIRE_EQ(closings, 0);
}

static void close_own_pool_when_done(void *unused, int status)
{
    REQUIRE_OK(status);
    close_own_pool(unused);
}

enum { IN_A_TASK, IN_DONE, IN_A_CALLER, PLACES };

TEST_EACH(pool_may_be_closed_from_inside, place, PLACES)
{
    set_up();
    if (place == IN_A_TASK)
        REQUIRE_OK(filch_submit(pool, close_own_pool, nullptr));
    else if (place == IN_DONE)
        REQUIRE_OK(filch_submit_with(pool, do_nothing, nullptr,
                                     &(filch_task_options){.done = close_own_pool_when_done}));
    else
        filch_run(pool, close_own_pool, nullptr);
    await_end(1);
}

static void close_at_once(void *own)
{
    filch_pool_close(own, note_closed, nullptr);
}

TEST(task_may_close_its_pool_before_its_submitter_has_returned)
{
    int rounds = 0;
    REPEAT_FOR (SECOND / 5, round) {
        set_up();
        REQUIRE_OK(filch_submit(pool, close_at_once, pool));
        rounds++;
    }
    await_end(rounds);
}

TEST(handles_outlive_a_closed_pool)
{
    filch_group *group;
    set_up();
    REQUIRE_OK(filch_group_create(pool, &group));
    filch_future *future = async(pool, identity, AS_POINTER(7));
    filch_pool_close(pool, note_closed, nullptr);
    WAIT_UNTIL(closings == 1);
    REQUIRE_EQ(filch_group_submit(group, do_nothing, nullptr), -ESHUTDOWN);
    REQUIRE_EQ(take(future), 7);
    filch_group_destroy(group);
    await_end(1);
}

static void use_and_close_another_pool(void *unused)
{
    filch_pool *another = POOL(0);
    run_on_worker(another, do_nothing, unused);
    filch_pool_close(another, note_closed, nullptr);
}

TEST(callback_may_use_other_pools)
{
    set_up();
    filch_pool_close(pool, use_and_close_another_pool, nullptr);
    await_end(1);
}
