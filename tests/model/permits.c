/* Permits: given up, revoked, restored and granted beyond the limit, none is lost or made up. */
#include "scheduler/scheduler.h"

#include "pools.h"

static unsigned arrivals;

static void open_pool_with_one_permit(unsigned workers)
{
    OPEN_POOL(.min_workers = workers, .max_workers = workers, .parallelism = 1);
}

static bool is_at_rest(int workers)
{
    /* A read-modify-write, since a load might be stale. */
    uint64_t word =
        atomic_fetch_add_explicit(&pool_scheduler(pool)->idle.word, 0, memory_order_relaxed);
    return idle_running(word) == 0 && idle_searching(word) == 0 && idle_spare(word) == workers;
}

/* A worker that naps wakes once more. A count that stays wrong shows as a livelock. */
static void require_pool_at_rest(int workers)
{
    REQUIRE(filch_pool_wait(pool, FILCH_FOREVER) == 0);
    do
        model_settle();
    while (!is_at_rest(workers));
}

static void compute_until_items_run(void *count)
{
    model_post(&arrivals);
    model_compute(&items_run, (unsigned)(uintptr_t)count);
}

static void take_the_permit(void *until_items)
{
    REQUIRE(filch_submit(pool, compute_until_items_run, until_items) == 0);
    model_await(&arrivals, 1);
}

static void submit_urgent(filch_fn fn, void *arg)
{
    filch_task_options options = {.priority = FILCH_PRIORITY_HIGH};
    REQUIRE(filch_submit_with(pool, fn, arg, &options) == 0);
}

CHECK(urgent_task_gets_an_extra_permit, 1, 1000)
{
    open_pool_with_one_permit(2);
    take_the_permit((void *)1);
    model_explore();
    if (model_any(2))
        submit_urgent(item_run, item_prepare(0));
    else
        REQUIRE(filch_timer_start(pool, nullptr, item_run, item_prepare(0), MICROSECOND, 0) == 0);
    require_pool_at_rest(2);
}

/* The first may still hold the extra permit, or be giving it up, when the second comes. */
CHECK(second_urgent_task_against_a_lapsing_extra_permit, 1, 1000)
{
    open_pool_with_one_permit(2);
    take_the_permit((void *)2);
    submit_urgent(item_run, item_prepare(0));
    model_await(&items_run, 1);
    model_explore();
    submit_urgent(item_run, item_prepare(1));
    require_pool_at_rest(2);
}

static void run_as_caller(void *until_items)
{
    filch_run(pool, compute_until_items_run, until_items);
}

CHECK(task_behind_a_caller_gets_an_extra_permit_and_a_new_thread, 0, 500)
{
    OPEN_POOL(.max_workers = 2, .parallelism = 1);
    int caller = model_start(run_as_caller, (void *)1);
    model_await(&arrivals, 1);
    model_explore();
    submit_item(0);
    model_join(caller);
    require_pool_at_rest(2);
}

static void block_briefly(void *item)
{
    filch_blocking_begin();
    item_run(item);
    filch_blocking_end();
}

CHECK(holder_of_an_extra_permit_blocks, 1, 1000)
{
    open_pool_with_one_permit(2);
    take_the_permit((void *)1);
    submit_urgent(block_briefly, item_prepare(0));
    submit_item(1);
    model_explore();
    require_pool_at_rest(2);
    require_items_ran(2);
}

static unsigned cue;

static void sleep_until_the_cue(void *unused)
{
    (void)unused;
    model_post(&arrivals);
    model_await(&cue, 1);
}

/* The cue comes as the monitor first looks. */
CHECK(permit_is_revoked_as_its_task_ends, 1, 1000)
{
    open_pool_with_one_permit(2);
    REQUIRE(filch_submit(pool, sleep_until_the_cue, nullptr) == 0);
    model_await(&arrivals, 1);
    submit_item(0);
    model_settle();
    model_explore();
    model_post(&cue);
    require_pool_at_rest(2);
}

static void sleep_then_compute(void *unused)
{
    sleep_until_the_cue(unused);
    model_compute(&cue, 2);
}

/* The third task keeps the monitor looking, and the second cue comes as it sees the change. */
CHECK(permit_is_restored_as_its_task_ends, 1, 1000)
{
    open_pool_with_one_permit(3);
    REQUIRE(filch_submit(pool, sleep_then_compute, nullptr) == 0);
    REQUIRE(filch_submit(pool, compute_until_items_run, (void *)1) == 0);
    model_await(&arrivals, 2);
    submit_item(0);
    model_post(&cue);
    model_settle();
    model_explore();
    model_post(&cue);
    model_post(&items_run);
    require_pool_at_rest(3);
}

static void block_until_an_item_runs(void *is_declared)
{
    if (is_declared)
        filch_blocking_begin();
    model_await(&items_run, 1);
    if (is_declared)
        filch_blocking_end();
}

CHECK(blocked_task_gets_a_stand_in, 1, 1000)
{
    open_pool_with_one_permit(2);
    model_explore();
    REQUIRE(filch_submit(pool, block_until_an_item_runs, (void *)(uintptr_t)model_any(2)) == 0);
    submit_item(0);
    require_pool_at_rest(2);
    require_items_ran(1);
}
