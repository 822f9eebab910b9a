/* Who helps with a loop, and when they leave. */
#include "common.h"

static filch_pool *pool;

static void meet_if_asked(void *place, size_t lo, size_t hi)
{
    for (size_t i = lo; place && i < hi; i++)
        meet(place);
}

static void two_indices_meet(void *unused)
{
    (void)unused;
    REQUIRE_OK(filch_for(pool, 0, 2, meet_if_asked, &(meeting){.expected = 2}));
}

static void repeat_quick_loop(int64_t gap)
{
    for (int i = 0; i < 20; i++) {
        REQUIRE_OK(filch_for(pool, 0, 2, meet_if_asked, nullptr));
        sleep_ns(gap);
    }
}

TEST_EACH(loop_that_has_always_been_quick_still_gets_help, rests, 2)
{
    pool = fixed_pool(2);
    for (int round = 0; round < 3; round++) {
        repeat_quick_loop(rests * MILLISECOND);
        two_indices_meet(nullptr);
    }
    filch_pool_destroy(pool);
}

typedef struct {
    atomic_int arrivals;
    gate closed;
} foursome;

static void compute_and_await_four(void *ctx, size_t lo, size_t hi)
{
    foursome *four = ctx;
    for (size_t i = lo; i < hi; i++) {
        compute_ns(20 * MICROSECOND);
        if (four && ++four->arrivals == 4)
            gate_open(&four->closed);
        else if (four)
            gate_pass(&four->closed);
    }
}

TEST(routine_loop_whose_bodies_begin_to_block_gets_stand_ins)
{
    pool = POOL(.parallelism = 2);
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 10; i++) {
            REQUIRE_OK(filch_for(pool, 0, 4, compute_and_await_four, nullptr));
            sleep_ns(2 * MILLISECOND);
        }
        foursome four = {0, GATE_CLOSED};
        REQUIRE_OK(filch_for(pool, 0, 4, compute_and_await_four, &four));
        REQUIRE_EQ(four.arrivals, 4);
    }
    filch_pool_destroy(pool);
}

typedef struct {
    size_t slow[2];
    meeting *place; /* NULL while all are quick */
} slow_pair;

static void meet_at_slow_indices(void *ctx, size_t lo, size_t hi)
{
    const slow_pair *pair = ctx;
    for (size_t i = 0; pair->place && i < 2; i++)
        if (lo <= pair->slow[i] && pair->slow[i] < hi)
            meet(pair->place);
}

TEST_EACH(memory_of_a_quick_loop_hides_no_slow_end, at_end, 2)
{
    pool = fixed_pool(2);
    for (size_t count = 1000; count <= 1000000000; count *= 1000) {
        slow_pair pair = {{at_end ? count - 2 : 0, at_end ? count - 1 : 1}, nullptr};
        for (int i = 0; i < 20; i++)
            REQUIRE_OK(filch_for(pool, 0, count, meet_at_slow_indices, &pair));
        pair.place = &(meeting){.expected = 2};
        REQUIRE_OK(filch_for(pool, 0, count, meet_at_slow_indices, &pair));
    }
    filch_pool_destroy(pool);
}

TEST(with_a_grain_neighbours_in_a_huge_range_run_in_parallel)
{
    pool = fixed_pool(2);
    slow_pair pair = {{1234566, 1234567}, &(meeting){.expected = 2}};
    REQUIRE_OK(filch_for_with(pool, 0, 1500000, meet_at_slow_indices, &pair,
                              &(filch_for_options){.grain = 1}));
    filch_pool_destroy(pool);
}

static void two_forks_meet(void *unused)
{
    (void)unused;
    meeting both = {.expected = 2};
    filch_join(meet, &both, meet, &both);
}

static filch_fn inner;
static atomic_bool is_taken;

static void await_thief(void *unused)
{
    (void)unused;
    SPIN_UNTIL(is_taken);
}

static void run_inner(void *pause)
{
    is_taken = true;
    sleep_ns(AS_INT(pause)); /* long enough for the waiter to park, or not at all */
    inner(nullptr);
}

static void await_thief_or_nest(void *pause, size_t lo, size_t hi)
{
    REQUIRE_EQ(hi - lo, 1);
    (lo ? run_inner : await_thief)(pause);
}

static void outer_loop(void *pause)
{
    REQUIRE_OK(filch_for(pool, 0, 2, await_thief_or_nest, pause));
}

static void outer_fork(void *pause)
{
    filch_join(await_thief, nullptr, run_inner, pause);
}

/* The pool has no third thread. */
TEST_EACH(waiter_helps_with_what_is_inside_the_work_it_waits_for, variant, 8)
{
    pool = fixed_pool(2);
    inner = variant & 1 ? two_indices_meet : two_forks_meet;
    for (int round = 0; round < 5; round++) {
        is_taken = false;
        run_on_worker(pool, variant & 2 ? outer_loop : outer_fork,
                      AS_POINTER(variant & 4 ? 2 * MILLISECOND : 0));
    }
    filch_pool_destroy(pool);
}

static atomic_int served, steps;

static void step_until_served(void *unused, size_t lo, size_t hi)
{
    (void)unused;
    for (size_t i = lo; i < hi && !served; i++) {
        steps++;
        compute_ns(50 * MICROSECOND);
    }
}

enum { MANY_STEPS = 100000 };

static void one_long_loop(void *unused)
{
    REQUIRE_OK(filch_for(pool, 0, MANY_STEPS, step_until_served, unused));
}

static void many_short_loops(void *unused)
{
    for (int i = 0; i < MANY_STEPS / 4 && !served; i++)
        REQUIRE_OK(filch_for(pool, 0, 4, step_until_served, unused));
}

/* The cap leaves no thread for an extra permit. */
TEST_EACH(helper_leaves_for_urgent_work_and_between_loops_for_any, variant, 3)
{
    static const filch_task_options options[] = {
        {.priority = FILCH_PRIORITY_HIGH}, {.delay_ns = MILLISECOND}, {}};
    pool = fixed_pool(2);
    REQUIRE_OK(filch_submit(pool, variant < 2 ? one_long_loop : many_short_loops, nullptr));
    WAIT_UNTIL(steps > 100);
    REQUIRE_OK(filch_submit_with(pool, increment, &served, &options[variant]));
    REQUIRE_OK(filch_pool_wait(pool, FILCH_FOREVER));
    REQUIRE_LE(steps, MANY_STEPS / 2);
    filch_pool_destroy(pool);
}

static void block_until_all_meet(void *place, size_t lo, size_t hi)
{
    for (size_t i = lo; i < hi; i++) {
        filch_blocking_begin();
        meet(place);
        filch_blocking_end();
    }
}

TEST(stand_ins_join_a_loop_whose_bodies_block)
{
    pool = POOL(.parallelism = 2);
    REQUIRE_OK(filch_for(pool, 0, 12, block_until_all_meet, &(meeting){.expected = 12}));
    filch_pool_destroy(pool);
}

static void add_length(void *total, size_t lo, size_t hi)
{
    atomic_fetch_add((atomic_size_t *)total, hi - lo);
}

static void nest(void *total, size_t lo, size_t hi)
{
    for (size_t i = lo; i < hi; i++)
        REQUIRE_OK(
            filch_for_with(pool, 0, 100, add_length, total, &(filch_for_options){.grain = 3}));
}

TEST_EACH(loops_need_no_memory, granted, 12)
{
    test_heap heap = {};
    pool = POOL(.parallelism = 2, .max_workers = 2, .allocator = heap_allocator(&heap));
    heap_fail_after(&heap, granted);
    atomic_size_t total = 0;
    REQUIRE_OK(filch_for(pool, 0, 1000, nest, &total));
    REQUIRE_EQ(total, 100 * 1000);
    heap_recover(&heap);
    filch_pool_destroy(pool);
    REQUIRE_EQ(heap.live_bytes, 0);
}

TEST(loops_follow_a_pool_that_grows)
{
    pool = POOL(.parallelism = 8, .max_workers = 1);
    for (int threads = 1; threads <= 8; threads *= 2) {
        REQUIRE_OK(filch_pool_resize(pool, 0, (unsigned)threads));
        REQUIRE_OK(
            filch_for(pool, 0, (size_t)threads, meet_if_asked, &(meeting){.expected = threads}));
    }
    filch_pool_destroy(pool);
}

#ifdef __linux__
TEST_EACH(pool_falls_silent_after_loops, rests, 2)
{
    pool = POOL(.parallelism = 2, .name = "quiet");
    two_indices_meet(nullptr);
    repeat_quick_loop(rests * MILLISECOND);
    await_silence("quiet");
    REQUIRE(stays_silent("quiet"));
    filch_pool_destroy(pool);
}
#endif
