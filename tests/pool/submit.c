/* Every accepted task runs once, wherever it comes from. */
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

static const filch_config shapes[] = {
    {.max_workers = 1},
    {.parallelism = 2},
    {.parallelism = 8},
    {.parallelism = 3, .fifo = true},
    {.parallelism = 2, .spin_ns = -1},
    {.parallelism = 2, .queue_limit = 100},
};

enum { PRODUCERS = 4, TASKS_EACH = SCALED(50000) };

static filch_pool *pool;

static void *produce(void *entries)
{
    for (int i = 0; i < TASKS_EACH; i++)
        REQUIRE_OK(filch_submit(pool, ledger_mark, (int *)entries + i));
    return nullptr;
}

TEST_EACH(tasks_from_several_threads_each_run_once, i, COUNT_OF(shapes))
{
    pool = make_pool(&shapes[i]);
    int *ledger = ledger_open(PRODUCERS * TASKS_EACH);
    pthread_t producers[PRODUCERS];
    for (size_t p = 0; p < PRODUCERS; p++)
        producers[p] = spawn_thread(produce, ledger + p * TASKS_EACH);
    for (size_t p = 0; p < PRODUCERS; p++)
        join_thread(producers[p]);
    settle(pool);
    ledger_close(ledger, PRODUCERS * TASKS_EACH);
    REQUIRE_OK(filch_pool_destroy(pool));
}

enum { TREE_NODES = SCALED(200000) };
static int *tree;

static void visit_node(void *number)
{
    int node = AS_INT(number);
    ledger_mark(&tree[node]);
    for (int child = 2 * node + 1; child <= 2 * node + 2 && child < TREE_NODES; child++)
        REQUIRE_OK(filch_submit(nullptr, visit_node, AS_POINTER(child)));
}

TEST_EACH(wait_covers_tasks_submitted_by_tasks, i, COUNT_OF(shapes))
{
    pool = make_pool(&shapes[i]);
    tree = ledger_open(TREE_NODES);
    run_on_worker(pool, visit_node, AS_POINTER(0));
    ledger_close(tree, TREE_NODES);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void submit_batch_of_marks(void *ledger)
{
    static void *args[TASKS_EACH];
    size_t accepted = 0;
    for (int i = 0; i < TASKS_EACH; i++)
        args[i] = (int *)ledger + i;
    REQUIRE_OK(filch_submit_batch(pool, ledger_mark, args, TASKS_EACH, &accepted));
    REQUIRE_EQ(accepted, TASKS_EACH);
    memset(args, 0, sizeof args);
}

TEST_EACH(batch_runs_each_argument_once_from_outside_and_inside, i, COUNT_OF(shapes))
{
    pool = make_pool(&shapes[i]);
    int *ledger = ledger_open(2 * TASKS_EACH);
    submit_batch_of_marks(ledger);
    run_on_worker(pool, submit_batch_of_marks, ledger + TASKS_EACH);
    ledger_close(ledger, 2 * TASKS_EACH);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(bad_submissions_are_refused)
{
    pool = POOL(0);
    void *args[1] = {nullptr};
    size_t accepted = 7;
    REQUIRE_EQ(filch_submit(pool, nullptr, nullptr), -EINVAL);
    REQUIRE_EQ(filch_submit_with(pool, nullptr, nullptr, nullptr), -EINVAL);
    REQUIRE_EQ(filch_submit_batch(pool, nullptr, args, 1, &accepted), -EINVAL);
    REQUIRE_EQ(accepted, 0);
    REQUIRE_EQ(filch_submit_batch(pool, do_nothing, nullptr, 1, nullptr), -EINVAL);
    REQUIRE_OK(filch_submit_batch(pool, do_nothing, nullptr, 0, nullptr));
    settle(pool);
    REQUIRE_EQ(stats_of(pool).tasks_run, 0);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void submit_null_function(void *unused)
{
    (void)unused;
    REQUIRE_EQ(filch_submit(pool, nullptr, nullptr), -EINVAL);
}

TEST(null_function_is_refused_on_the_fast_paths_too)
{
    pool = POOL(0);
    run_on_worker(pool, submit_null_function, nullptr);
    submit_null_function(nullptr);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void *submit_ten(void *runs)
{
    submit_many(pool, increment, runs, 10);
    return nullptr;
}

TEST(tasks_outlive_the_thread_that_submitted_them)
{
    atomic_int runs = 0;
    pool = POOL(0);
    REQUIRE_OK(filch_pool_pause(pool));
    for (int i = 0; i < 100; i++)
        join_thread(spawn_thread(submit_ten, &runs));
    REQUIRE_OK(filch_pool_resume(pool));
    settle(pool);
    REQUIRE_EQ(runs, 1000);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static gate pool_is_gone = GATE_CLOSED;

static void *submit_and_linger(void *runs)
{
    submit_ten(runs);
    gate_pass(&pool_is_gone);
    return nullptr;
}

TEST(submitting_thread_may_outlive_the_pool)
{
    atomic_int runs = 0;
    pool = POOL(0);
    pthread_t submitter = spawn_thread(submit_and_linger, &runs);
    WAIT_UNTIL(pool_is_gone.arrived == 1);
    REQUIRE_OK(filch_pool_destroy(pool));
    gate_open(&pool_is_gone);
    join_thread(submitter);
    REQUIRE_EQ(runs, 10);
}

static void submit_while_exiting(void *runs)
{
    submit_ten(runs);
}

static pthread_key_t late_key;

static void *submit_now_and_at_exit(void *runs)
{
    submit_ten(runs);
    REQUIRE_OK(pthread_key_create(&late_key, submit_while_exiting));
    REQUIRE_OK(pthread_setspecific(late_key, runs));
    return nullptr;
}

TEST(thread_may_submit_from_its_destructors)
{
    atomic_int runs = 0;
    pool = POOL(0);
    for (int i = 0; i < 20; i++)
        join_thread(spawn_thread(submit_now_and_at_exit, &runs));
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(runs, 400);
}

TEST(one_thread_feeds_many_pools_in_turn)
{
    filch_pool *pools[20];
    atomic_int runs = 0;
    for (int generation = 0; generation < 3; generation++) {
        for (size_t p = 0; p < COUNT_OF(pools); p++)
            pools[p] = POOL(.parallelism = 1);
        for (size_t i = 0; i < 100 * COUNT_OF(pools); i++)
            REQUIRE_OK(filch_submit(pools[i % COUNT_OF(pools)], increment, &runs));
        for (size_t p = 0; p < COUNT_OF(pools); p++) {
            settle(pools[p]);
            REQUIRE_EQ(stats_of(pools[p]).tasks_run, 100);
            REQUIRE_OK(filch_pool_destroy(pools[p]));
        }
    }
    REQUIRE_EQ(runs, 6000);
}

#if UNDER_TSAN
static meeting racers = {.expected = 2};

static void race_on(void *number)
{
    meet(&racers);
    for (int i = 0; i < 1000; i++)
        ledger_mark(number);
}

static void let_two_tasks_race(void *number)
{
    pool = fixed_pool(2);
    submit_many(pool, race_on, number, 2);
    settle(pool);
}

TEST(thread_sanitizer_still_reports_a_real_race)
{
    int number = 0;
    child_outcome child = run_in_child(let_two_tasks_race, &number);
    REQUIRE(child.status != 0);
    REQUIRE(strstr(child.output, "data race") && strstr(child.output, "race_on"));
}
#endif
