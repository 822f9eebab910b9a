/* What is begun is finished first: a stand-in takes the children of waiting tasks, not new work. */
#include "task/every_wait.h"

enum { PARENTS = 100 };

static atomic_int children;

static void await_child_with_a_timeout(void *kind)
{
    start_and_await((wait_kind)AS_INT(kind), nullptr, increment, &children, LONG_ENOUGH);
}

/* A hard cap cannot make up for a wrong order by adding threads. */
static void run_parents(filch_fn parent, void *arg, bool has_hard_cap)
{
    filch_pool *pool = POOL(.parallelism = 2, .max_workers = has_hard_cap ? 24 : 0);
    REQUIRE_OK(filch_pool_pause(pool));
    submit_many(pool, parent, arg, PARENTS);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(children, PARENTS);
}

TEST_EACH(no_timed_wait_for_a_child_runs_out, variant, 2 * WAITS)
{
    int kind = variant / 2;
    /* Until a timer is due, there is nothing to take but new parents. */
    run_parents(await_child_with_a_timeout, AS_POINTER(kind), variant % 2 && kind != FOR_TIMER);
}

static void open_gate(void *closed)
{
    increment(&children);
    gate_open(closed);
}

static void block_until_child_has_run(void *declared)
{
    gate closed = GATE_CLOSED;
    REQUIRE_OK(filch_submit(nullptr, open_gate, &closed));
    (declared ? gate_pass_declared : gate_pass)(&closed);
}

TEST_EACH(few_threads_serve_many_parents_that_block_outside_filch, declared, 2)
{
    run_parents(block_until_child_has_run, AS_POINTER(declared), true);
}

static void sleep_briefly(void *unused)
{
    (void)unused;
    sleep_ns(500 * MICROSECOND);
}

/* It takes many rounds for the last thread's first pick to be one that is due to outside work. */
TEST(threads_that_short_blocks_have_earned_are_not_all_lost_to_such_parents)
{
    enum { ROUNDS = 25, ROUND_PARENTS = 6 };
    filch_pool *pool = POOL(.parallelism = 2, .max_workers = 4);
    REQUIRE_OK(filch_pool_pause(pool));
    for (int round = 0; round < ROUNDS; round++) {
        submit_many(pool, sleep_briefly, nullptr, 17);
        submit_many(pool, block_until_child_has_run, AS_POINTER(false), ROUND_PARENTS);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(children, ROUNDS * ROUND_PARENTS);
}

static void await_generations(void *left)
{
    if (AS_INT(left) == 0)
        increment(&children);
    else
        start_and_await(AS_INT(left) % 2 ? FOR_FUTURE : FOR_GROUP, nullptr, await_generations,
                        AS_POINTER(AS_INT(left) - 1), LONG_ENOUGH);
}

TEST(grandchildren_go_before_new_parents_too)
{
    run_parents(await_generations, AS_POINTER(3), true);
}

static void *await_two_children(void *depth)
{
    filch_future *pair[2];
    for (int i = 0; depth && i < 2; i++)
        pair[i] = async(nullptr, await_two_children, AS_POINTER(AS_INT(depth) - 1));
    for (int i = 0; depth && i < 2; i++) {
        REQUIRE_OK(filch_future_get(pair[i], nullptr, LONG_ENOUGH));
        filch_future_release(pair[i]);
    }
    return nullptr;
}

/* Breadth first, it would take a thread for each of 511 parents. */
TEST(tree_of_timed_waits_is_walked_depth_first)
{
    filch_pool *pool = POOL(.parallelism = 2);
    take(async(pool, await_two_children, AS_POINTER(9)));
    REQUIRE_LE(stats_of(pool).threads_started, 100);
    REQUIRE_OK(filch_pool_destroy(pool));
}
