/* A join runs the descendants of the fork it waits for, and nothing else. */
#include "shared_tasks.h"
#include "support/support.h"

static atomic_int stage;
static bool lets_joiners_park;

FILCH_TASK(void, fork_for_each_helper, (int, helpers))
{
    meeting everyone = {.expected = helpers + 1};
    stage++;
    if (lets_joiners_park)
        WAIT_UNTIL(stats_of(nullptr).workers_blocked >= (unsigned)helpers);
    for (int i = 0; i < helpers; i++)
        FILCH_FORK(apply, meet, &everyone);
    meet(&everyone);
    for (int i = 0; i < helpers; i++)
        FILCH_JOIN(apply);
}

/* Each link is stolen by a new thread and then waits in a join. The last forks a task for each of
 * those waiters, and no other thread is left to take them. */
FILCH_TASK(void, chain_of_thefts, (int, links), (int, threads))
{
    if (links == 0) {
        FILCH_CALL(fork_for_each_helper, threads - 1);
        return;
    }
    stage++;
    FILCH_FORK(chain_of_thefts, links - 1, threads);
    SPIN_UNTIL(stage == threads);
    FILCH_JOIN(chain_of_thefts);
}

static void start_chain(void *threads)
{
    FILCH_RUN(nullptr, chain_of_thefts, AS_INT(threads) - 1, AS_INT(threads));
}

TEST_EACH(joiner_helps_its_thief_and_its_thiefs_thief, extra_hops, 3)
{
    filch_pool *pool = fixed_pool(2 + (unsigned)extra_hops);
    for (int round = 0; round < 20; round++) {
        stage = 0;
        lets_joiners_park = round % 2;
        run_on_worker(pool, start_chain, AS_POINTER(2 + extra_hops));
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

enum { TREE_DEPTH = 12 };

typedef struct {
    const void *tree;
    int depth;
} subtree;

static thread_local subtree innermost;

static void walk(void *arg)
{
    subtree *self = arg;
    subtree outer = innermost;
    REQUIRE(!outer.tree || (outer.tree == self->tree && outer.depth < self->depth));
    innermost = *self;
    if (self->depth < TREE_DEPTH) {
        subtree child = {self->tree, self->depth + 1};
        filch_join(walk, &child, walk, &child);
    }
    innermost = outer;
}

static void walk_own_tree(void *walked)
{
    subtree root = {&root, 0};
    walk(&root);
    increment(walked);
}

TEST(nesting_on_a_thread_never_exceeds_one_tree)
{
    enum { TREES = SCALED(2000) };
    atomic_int walked = 0;
    filch_pool *pool = fixed_pool(4);
    /* Fewer trees than workers at a time, so that there are thieves. */
    for (int i = 0; i < TREES; i += 2) {
        submit_many(pool, walk_own_tree, &walked, 2);
        WAIT_UNTIL(walked >= i);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(walked, TREES);
}

static pthread_mutex_t lock;
static long guarded_sum;

FILCH_TASK(void, compute_under_lock, (int, iterations))
{
    if (iterations > 1) {
        FILCH_FORK(compute_under_lock, iterations / 2);
        FILCH_CALL(compute_under_lock, iterations / 2);
        FILCH_JOIN(compute_under_lock);
        return;
    }
    REQUIRE_OK(pthread_mutex_lock(&lock));
    guarded_sum += FILCH_CALL(fib, 18);
    REQUIRE_OK(pthread_mutex_unlock(&lock));
}

TEST_EACH(lock_may_be_held_across_a_join, with_stand_ins, 2)
{
    checked_mutex_init(&lock);
    filch_pool *pool = POOL(.parallelism = 4, .max_workers = with_stand_ins ? 16 : 4);
    FILCH_RUN(pool, compute_under_lock, 256);
    REQUIRE_EQ(guarded_sum, 256 * 2584);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static thread_local bool is_joining;
static atomic_int child_was_stolen;
static atomic_int child_may_end;

static void long_child(void *unused)
{
    (void)unused;
    child_was_stolen = 1;
    SPIN_UNTIL(child_may_end);
}

static void await_theft(void *unused)
{
    (void)unused;
    SPIN_UNTIL(child_was_stolen);
}

static void join_long_child(void *unused)
{
    is_joining = true;
    filch_join(await_theft, unused, long_child, unused);
    is_joining = false;
}

static void unrelated_task(void *runs)
{
    REQUIRE(!is_joining);
    increment(runs);
}

TEST(stand_in_runs_short_tasks_while_a_join_waits)
{
    atomic_int runs = 0;
    filch_pool *pool = POOL(.parallelism = 2);
    REQUIRE_OK(filch_submit(pool, join_long_child, nullptr));
    WAIT_UNTIL(child_was_stolen && stats_of(pool).workers_blocked == 1);
    submit_many(pool, unrelated_task, &runs, 100);
    WAIT_UNTIL(runs == 100);
    child_may_end = 1;
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(join_runs_no_unrelated_task_even_when_nobody_else_can)
{
    atomic_int runs = 0;
    filch_pool *pool = fixed_pool(2);
    REQUIRE_OK(filch_submit(pool, join_long_child, nullptr));
    WAIT_UNTIL(child_was_stolen);
    submit_many(pool, unrelated_task, &runs, 100);
    sleep_ns(20 * MILLISECOND);
    REQUIRE_EQ(runs, 0);
    child_may_end = 1;
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(runs, 100);
}

static void take_the_lock(void *unused)
{
    (void)unused;
    REQUIRE_OK(pthread_mutex_lock(&lock));
    REQUIRE_OK(pthread_mutex_unlock(&lock));
}

static void join_long_child_under_lock(void *unused)
{
    REQUIRE_OK(pthread_mutex_lock(&lock));
    join_long_child(unused);
    REQUIRE_OK(pthread_mutex_unlock(&lock));
}

static void hold_out_a_fork_that_locks(void *unused)
{
    SPIN_UNTIL(child_was_stolen);
    filch_join(long_child, unused, take_the_lock, unused);
}

TEST(join_under_a_lock_leaves_an_unrelated_fork_that_wants_it)
{
    filch_pool *pool = POOL(.parallelism = 3, .max_workers = 3, .spin_ns = 20 * MILLISECOND);
    REQUIRE_OK(filch_submit(pool, hold_out_a_fork_that_locks, nullptr));
    REQUIRE_OK(filch_submit(pool, join_long_child_under_lock, nullptr));
    WAIT_UNTIL(stats_of(pool).workers_blocked == 1);
    child_may_end = 1;
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void block_once_stolen(void *closed)
{
    child_was_stolen = 1;
    gate_pass(closed);
}

static void join_blocked_child(void *closed)
{
    filch_join(await_theft, nullptr, block_once_stolen, closed);
}

TEST(join_of_a_sleeping_thief_sleeps_too)
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = POOL(.parallelism = 2);
    REQUIRE_OK(filch_submit(pool, join_blocked_child, &closed));
    WAIT_UNTIL(closed.arrived == 1);
    await_silence("filch");
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}
