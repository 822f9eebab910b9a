/* Quiescence, shutdown, and the hand-over of producers. */
#include "pools.h"

static void run_and_submit_another(void *item)
{
    submit_item(1);
    item_run(item);
}

CHECK(pool_wait_covers_tasks_of_tasks, 1, 2000)
{
    OPEN_FIXED_POOL(2);
    model_explore();
    REQUIRE(filch_submit(pool, run_and_submit_another, item_prepare(0)) == 0);
    REQUIRE(filch_pool_wait(pool, FILCH_FOREVER) == 0);
    require_items_ran(2);
}

static void run_as_caller(void *item)
{
    filch_run(pool, item_run, item);
}

CHECK(pool_wait_against_a_departing_caller, 1, 1000)
{
    OPEN_FIXED_POOL(2);
    model_explore();
    model_start(run_as_caller, item_prepare(0));
    model_await(&items_run, 1);
    REQUIRE(filch_pool_wait(pool, FILCH_FOREVER) == 0);
}

CHECK(destroy_against_starting_workers, 1, 1000)
{
    OPEN_POOL(.min_workers = 2 * model_any(2), .max_workers = 2);
    model_explore();
    submit_item(0);
    close_pool();
    require_items_ran(1);
}

static int outcome;

static void try_to_submit(void *unused)
{
    (void)unused;
    outcome = filch_submit(pool, item_run, item_prepare(1));
}

/* What is accepted has run by the time that the shutdown returns. */
CHECK(shutdown_against_submit, 1, 2500)
{
    if (model_any(2))
        model_refuse_barrier();
    OPEN_POOL(.min_workers = 1, .max_workers = 1, .queue_limit = model_any(2));
    submit_item(0);
    model_explore();
    int submitter = model_start(try_to_submit, nullptr);
    REQUIRE(filch_pool_shutdown(pool, FILCH_DRAIN, FILCH_FOREVER) == 0);
    unsigned runs = items[1].runs;
    model_join(submitter);
    REQUIRE(outcome == (runs ? 0 : -ESHUTDOWN));
    close_pool();
}

static unsigned cue;

static void submit_again_on_cue(void *unused)
{
    submit_item(0);
    model_await(&cue, 1);
    try_to_submit(unused);
}

/* A thread that already has a producer takes no lock, so only the barrier orders it. */
CHECK(shutdown_against_a_second_submit, 1, 2000)
{
    if (model_any(2))
        model_refuse_barrier();
    OPEN_FIXED_POOL(1);
    int submitter = model_start(submit_again_on_cue, nullptr);
    model_settle();
    model_post(&cue);
    model_explore();
    REQUIRE(filch_pool_shutdown(pool, FILCH_DRAIN, FILCH_FOREVER) == 0);
    unsigned runs = items[1].runs;
    model_join(submitter);
    REQUIRE(outcome == (runs ? 0 : -ESHUTDOWN));
}

CHECK(shutdown_turns_away_a_waiting_submitter, 1, 1000)
{
    OPEN_POOL(.min_workers = 1, .max_workers = 1, .queue_limit = 1);
    REQUIRE(filch_submit(pool, await_items, (void *)1) == 0);
    submit_item(0);
    model_explore();
    int submitter = model_start(try_to_submit, nullptr);
    REQUIRE(filch_pool_shutdown(pool, FILCH_DRAIN, 0) == -ETIMEDOUT);
    model_join(submitter);
    REQUIRE(outcome == -ESHUTDOWN);
}

/* Ending the thread would take a lock, and so order its call. */
static void submit_and_live_on(void *unused)
{
    (void)unused;
    submit_item(0);
    model_await(&cue, 1);
}

CHECK(destroy_against_a_submitter_that_is_leaving, 1, 1000)
{
    OPEN_FIXED_POOL(1);
    model_explore();
    model_start(submit_and_live_on, nullptr);
    model_await(&items_run, 1);
    close_pool();
}

CHECK(lane_passes_from_an_ending_thread_to_a_new_one, 1, 1500)
{
    OPEN_FIXED_POOL(2);
    model_explore();
    model_start(submit_item_in_thread, (void *)0);
    model_start(submit_item_in_thread, (void *)1);
    model_await(&items_run, 2);
}

/* The manager dismisses each worker as it parks, and the second is to join the first. */
CHECK(destroy_against_retiring_workers, 1, 1500)
{
    OPEN_POOL(.min_workers = 2, .max_workers = 2, .idle_timeout_ms = 1);
    REQUIRE(filch_pool_resize(pool, 0, 2) == 0);
    model_explore();
    close_pool();
}

static void note_closed(void *unused)
{
    (void)unused;
    require_items_ran(1);
    model_post(&cue);
}

static void run_and_close(void *item)
{
    filch_pool_close(pool, note_closed, nullptr);
    item_run(item);
}

/* Whichever of the closer and the manager comes second frees the pool. */
CHECK(pool_is_closed_without_waiting, 1, 1000)
{
    OPEN_FIXED_POOL(1);
    model_explore();
    if (model_any(2)) {
        REQUIRE(filch_submit(pool, run_and_close, item_prepare(0)) == 0);
    } else {
        submit_item(0);
        filch_pool_close(pool, note_closed, nullptr);
    }
    model_await(&cue, 1);
    REQUIRE(model_bytes_in_use() == 0);
}

static void wait_for_pool(void *unused)
{
    (void)unused;
    REQUIRE(filch_pool_wait(pool, FILCH_FOREVER) == 0);
    model_await(&cue, 1); /* ending the thread would take a lock, and so order its call */
}

CHECK(closed_pool_outlasts_its_waiter, 1, 1000)
{
    OPEN_FIXED_POOL(1);
    REQUIRE(filch_pool_pause(pool) == 0);
    submit_item(0);
    int waiter = model_start(wait_for_pool, nullptr);
    model_settle();
    model_explore();
    filch_pool_close(pool, note_closed, nullptr);
    model_join(waiter);
}

static void discard(void *unused)
{
    (void)unused;
    REQUIRE(filch_pool_shutdown(pool, FILCH_DISCARD, SECOND) != -ESHUTDOWN);
}

/* The delayed task is never due, so the drain ends only if the discard reaches it. */
CHECK(discard_overtakes_a_drain, 1, 1000)
{
    OPEN_FIXED_POOL(1);
    REQUIRE(filch_timer_start(pool, nullptr, item_run, item_prepare(0), FILCH_FOREVER, 0) == 0);
    model_explore();
    int discarder = model_start(discard, nullptr);
    REQUIRE(filch_pool_shutdown(pool, FILCH_DRAIN, FILCH_FOREVER) == 0);
    model_join(discarder);
    REQUIRE(items[0].runs == 0);
    close_pool();
}

static void note_exit(void *context, unsigned index)
{
    (void)context, (void)index;
    model_post(&cue);
}

CHECK(threads_end_though_nobody_waits_for_the_shutdown, 1, 1000)
{
    OPEN_POOL(.min_workers = 1, .max_workers = 1, .on_worker_exit = note_exit);
    model_explore();
    submit_item(0);
    filch_pool_shutdown(pool, FILCH_DRAIN, 0);
    model_await(&cue, 1);
}

CHECK(manager_runs_tasks_when_there_are_no_threads, 1, 500)
{
    OPEN_POOL(.max_workers = 1);
    model_refuse_threads();
    submit_item(0);
    model_await(&items_run, 1);
    model_explore();
    submit_item(1);
    close_pool();
    require_items_ran(2);
}

static void use_the_default_pool(void *unused)
{
    (void)unused;
    REQUIRE(filch_pool_parallelism(nullptr) > 0);
}

CHECK(default_pool_is_made_once, 2, 500)
{
    model_explore();
    int other = model_start(use_the_default_pool, nullptr);
    use_the_default_pool(nullptr);
    model_join(other);
}
