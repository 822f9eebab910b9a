/* Blocked workers, declared or not, get stand-ins. */
#include "support/support.h"

static void open_gate(void *closed)
{
    gate_open(closed);
}

static const filch_fn ways_to_block[] = {gate_pass, gate_pass_declared};
static filch_fn block;

TEST_EACH(sleeping_tasks_all_overlap, way, COUNT_OF(ways_to_block))
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = POOL(.min_workers = 2, .parallelism = 2, .max_workers = 64);
    submit_many(pool, ways_to_block[way], &closed, 64);
    WAIT_UNTIL(closed.arrived == 64);
    REQUIRE_EQ(stats_of(pool).workers_alive, 64);
    REQUIRE_EQ(stats_of(pool).workers_busy, 64);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void submit_opener_and_block(void *closed)
{
    REQUIRE_OK(filch_submit(nullptr, open_gate, closed));
    block(closed);
}

static void do_nothing_twice(void *unused)
{
    filch_join(do_nothing, unused, do_nothing, unused);
}

static void fork_opener_and_block(void *closed)
{
    filch_join(block, closed, open_gate, closed);
}

/* The older fork is the one that gets offered to thieves; the opener stays private. */
static void fork_opener_second_and_block(void *closed)
{
    filch_join(fork_opener_and_block, closed, do_nothing_twice, nullptr);
}

static const filch_fn holders[] = {submit_opener_and_block, fork_opener_and_block,
                                   fork_opener_second_and_block};

TEST_EACH(work_held_by_a_blocked_thread_is_taken, variant, 4 * COUNT_OF(holders))
{
    filch_pool *pool = POOL(.parallelism = 1);
    block = ways_to_block[variant & 1];
    for (int round = 0; round < 5; round++) {
        gate closed = GATE_CLOSED;
        if (variant & 2)
            filch_run(pool, holders[variant / 4], &closed);
        else
            REQUIRE_OK(filch_submit(pool, holders[variant / 4], &closed));
        settle(pool);
        REQUIRE(closed.is_open);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST_EACH(task_that_arrives_long_after_the_worker_blocked_gets_a_stand_in, way, 2)
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = POOL(.parallelism = 1, .name = "a) R (b");
    REQUIRE_OK(filch_submit(pool, ways_to_block[way], &closed));
    WAIT_UNTIL(closed.arrived == 1);
    sleep_ns(30 * MILLISECOND);
    run_on_worker(pool, open_gate, &closed);
    REQUIRE_EQ(stats_of(pool).threads_started, 2);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static atomic_int released;

static void poll_until_released(void *pause)
{
    while (!released)
        sleep_ns(AS_INT(pause));
}

/* Its CPU clock never stands still for long. */
TEST_EACH(task_that_polls_between_sleeps_gets_a_stand_in, variant, 3)
{
    static const int64_t pauses[] = {50 * MICROSECOND, 200 * MICROSECOND, 5 * MILLISECOND};
    filch_pool *pool = POOL(.parallelism = 1);
    REQUIRE_OK(filch_submit(pool, poll_until_released, AS_POINTER(pauses[variant])));
    REQUIRE_OK(filch_submit(pool, increment, &released));
    WAIT_UNTIL(released);
    REQUIRE_OK(filch_pool_destroy(pool));
}

/* It computes, so that only the declaration can bring a stand-in. */
static void meet_in_inner_region(void *place)
{
    filch_blocking_begin();
    filch_blocking_begin();
    filch_blocking_end();
    meet(place);
    filch_blocking_end();
}

TEST(region_lasts_until_its_outermost_end)
{
    meeting everyone = {.expected = 4};
    filch_pool *pool = POOL(.parallelism = 1);
    submit_many(pool, meet_in_inner_region, &everyone, 3);
    WAIT_UNTIL(everyone.arrived == 3);
    REQUIRE_EQ(stats_of(pool).workers_blocked, 3);
    meet(&everyone);
    settle(pool);
    REQUIRE_EQ(stats_of(pool).workers_blocked, 0);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void require_errno_is_kept(void *unused)
{
    errno = EDOM;
    filch_blocking_begin();
    REQUIRE_EQ(errno, EDOM);
    sleep_ns(10 * MICROSECOND);
    errno = ERANGE;
    filch_blocking_end();
    REQUIRE_EQ(errno, ERANGE);
    (void)unused;
}

TEST(regions_keep_errno)
{
    filch_pool *pool = POOL(.parallelism = 1);
    submit_many(pool, require_errno_is_kept, nullptr, 1000);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(regions_do_nothing_outside_a_task)
{
    int threads = thread_count();
    require_errno_is_kept(nullptr);
    filch_blocking_end();
    REQUIRE_EQ(thread_count(), threads);
}

static void begin_without_end(void *unused)
{
    (void)unused;
    filch_blocking_begin();
    filch_blocking_begin();
}

static void end_without_begin(void *unused)
{
    (void)unused;
    filch_blocking_end();
}

static void require_nobody_is_blocked(void *pool)
{
    REQUIRE_EQ(stats_of(pool).workers_blocked, 0);
}

TEST_EACH(unbalanced_region_ends_with_its_task, on_caller, 2)
{
    filch_pool *pool = POOL(.parallelism = 1, .max_workers = on_caller ? 2 : 1);
    const filch_fn tasks[] = {begin_without_end, require_nobody_is_blocked, end_without_begin,
                              require_nobody_is_blocked};
    for (size_t i = 0; i < COUNT_OF(tasks); i++)
        if (on_caller)
            filch_run(pool, tasks[i], pool);
        else
            REQUIRE_OK(filch_submit(pool, tasks[i], pool));
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void declare_nothing_much(void *unused)
{
    (void)unused;
    for (int i = 0; i < 10000; i++) {
        filch_blocking_begin();
        filch_blocking_end();
    }
}

TEST(region_starts_no_thread_while_no_work_waits)
{
    filch_pool *pool = POOL(.parallelism = 1);
    run_on_worker(pool, declare_nothing_much, nullptr);
    REQUIRE_EQ(stats_of(pool).threads_started, 1);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static gate wakes_sleeper = GATE_CLOSED;

static void sleep_then_meet(void *place)
{
    gate_pass_declared(&wakes_sleeper);
    meet(place);
}

TEST(ending_a_region_never_waits_for_a_slot)
{
    meeting both = {.expected = 2};
    filch_pool *pool = POOL(.parallelism = 1);
    REQUIRE_OK(filch_submit(pool, sleep_then_meet, &both));
    REQUIRE_OK(filch_submit(pool, meet, &both));
    WAIT_UNTIL(both.arrived == 1);
    gate_open(&wakes_sleeper);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(both.arrived, 2);
}
