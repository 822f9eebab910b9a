/* In a whole pool, a frozen thread stops no running one from submitting, forking or stealing. */
#include "frozen.h"
#include "pools.h"
#include "queue/fork_stack.h"

static unsigned gate, arrivals;

static void stay_until_the_gate_opens(void *unused)
{
    (void)unused;
    model_post(&arrivals);
    model_await(&gate, 1);
}

/* A frozen thread may delay a wake-up, so the worker that must go on is one that is awake. */
static void hold_a_worker(void)
{
    REQUIRE(filch_submit(pool, stay_until_the_gate_opens, nullptr) == 0);
    model_await(&arrivals, 1);
    model_settle();
}

static unsigned own_runs;

static void run_own(void *item)
{
    item_run(item);
    model_post(&own_runs);
}

static void submit_own_three(void)
{
    for (int i = 0; i < 3; i++)
        REQUIRE(filch_submit(pool, run_own, item_prepare(i)) == 0);
}

static void finish(int count)
{
    REQUIRE(filch_pool_wait(pool, FILCH_FOREVER) == 0);
    require_items_ran(count);
}

/* A thread's first call may take a lock, so that one is not frozen. */
static void submit_then_freeze(void *unused)
{
    (void)unused;
    submit_item(3);
    model_explore();
    model_freezable(true);
    submit_item(4);
    submit_item(5);
    model_freezable(false);
}

CHECK(pool_passes_a_frozen_producer, 0, 1000)
{
    OPEN_POOL(.min_workers = 2, .max_workers = 2, .parallelism = 1 + model_any(2),
              .fifo = model_any(2));
    hold_a_worker();
    int producer = model_start(submit_then_freeze, nullptr);
    model_settle();
    submit_own_three();
    model_post(&gate);
    model_await(&own_runs, 3);
    thaw_and_join(producer);
    finish(6);
}

static void make_worker_freezable(void *unused)
{
    (void)unused;
    submit_item(3);
    submit_item(4);
    model_explore();
    model_freezable(true);
}

/* The victim is frozen anywhere from the end of a task to its sleep. */
CHECK(pool_passes_a_frozen_worker, 0, 1000)
{
    OPEN_POOL(.min_workers = 2, .max_workers = 2, .fifo = model_any(2));
    hold_a_worker();
    REQUIRE(filch_submit(pool, make_worker_freezable, nullptr) == 0);
    model_settle();
    submit_own_three();
    model_post(&gate);
    model_await(&own_runs, 2);
    model_thaw();
    finish(5);
}

static void fork_and_freeze(void *unused)
{
    (void)unused;
    if (model_any(2)) /* so that the fork takes the slow path */
        fork_stack_request((struct fork_stack *)filch_impl_v1_stack);
    model_explore();
    model_freezable(true);
    filch_join(item_run, item_prepare(2), item_run, item_prepare(3));
    model_freezable(false);
}

static void fork_second(void *unused)
{
    filch_join(fork_and_freeze, unused, run_own, item_prepare(1));
}

static void fork_first(void *unused)
{
    filch_join(fork_second, unused, run_own, item_prepare(0));
}

CHECK(pool_takes_the_forks_of_a_frozen_worker, 0, 1000)
{
    OPEN_FIXED_POOL(2);
    hold_a_worker();
    REQUIRE(filch_submit(pool, fork_first, nullptr) == 0);
    model_settle();
    model_post(&gate);
    model_await(&own_runs, 2);
    model_thaw();
    finish(4);
}
