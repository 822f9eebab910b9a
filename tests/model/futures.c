/* Futures: completion against cancellation, continuations, and helping. */
#include "pools.h"

static filch_future *future, *next;
static filch_promise *promise;
static int cancelled, ending = 1;

static void note_ending(void *item, int status)
{
    (void)item;
    REQUIRE(ending == 1);
    ending = status;
}

static void cancel_and_release(void *target)
{
    cancelled = filch_future_cancel(target);
    filch_future_release(target);
}

CHECK(future_completion_against_cancel, 1, 2000)
{
    OPEN_FIXED_POOL(1);
    model_explore();
    filch_task_options options = {.done = note_ending, .delay_ns = 1000 * (int64_t)model_any(2)};
    REQUIRE(filch_async_with(pool, &future, item_result, item_prepare(0), &options) == 0);
    int canceller = model_start(cancel_and_release, filch_future_retain(future));
    void *result;
    int status = filch_future_get(future, &result, FILCH_FOREVER);
    REQUIRE(status == ending && status == (items[0].runs ? 0 : -ECANCELED));
    REQUIRE(result == (status ? nullptr : &items[0]));
    filch_future_release(future);
    model_join(canceller);
    REQUIRE((cancelled == 0) == (status == -ECANCELED));
    close_pool();
}

static void *write_to_copy(void *copy)
{
    *(int *)copy = 1;
    return copy;
}

static void drop_copy(void *copy)
{
    *(int *)copy = 2;
    item_run(&items[0]);
}

static void read_copy_and_release(void *unused)
{
    void *copy = unused;
    REQUIRE(filch_future_get(future, &copy, FILCH_FOREVER) == 0 && *(int *)copy == 1);
    filch_future_release(future);
}

CHECK(last_owner_drops_the_argument, 1, 1000)
{
    OPEN_FIXED_POOL(1);
    item_prepare(0);
    filch_task_options options = {.arg_size = sizeof(int), .arg_drop = drop_copy};
    REQUIRE(filch_async_with(pool, &future, write_to_copy, &(int){0}, &options) == 0);
    filch_future_retain(future);
    model_explore();
    model_start(read_copy_and_release, nullptr);
    read_copy_and_release(nullptr);
    model_await(&items_run, 1);
}

CHECK(pool_wait_against_cancel, 1, 1500)
{
    OPEN_FIXED_POOL(1);
    REQUIRE(filch_pool_pause(pool) == 0);
    filch_task_options options = {.done = note_ending};
    REQUIRE(filch_async_with(pool, &future, item_result, item_prepare(0), &options) == 0);
    model_explore();
    model_start(cancel_and_release, future);
    REQUIRE(filch_pool_wait(pool, FILCH_FOREVER) == 0);
    REQUIRE(ending == -ECANCELED);
}

CHECK(pool_wait_against_a_worker_paused_at_a_stale_entry, 1, 2500)
{
    OPEN_FIXED_POOL(1);
    submit_item(1);
    REQUIRE(filch_async(pool, &future, item_result, item_prepare(0)) == 0);
    REQUIRE(filch_future_cancel(future) == 0);
    model_explore();
    model_await(&items_run, 1);
    REQUIRE(filch_pool_pause(pool) == 0);
    REQUIRE(filch_pool_wait(pool, FILCH_FOREVER) == 0);
}

static void *run_result(void *unused, void *item, int status)
{
    (void)unused;
    REQUIRE(status == 0);
    return item_result(item);
}

static void fulfil(void *item)
{
    REQUIRE(filch_promise_fulfil(promise, item_prepare((int)(intptr_t)item)) == 0);
    filch_promise_release(promise);
}

CHECK(continuation_against_completion, 1, 2000)
{
    OPEN_FIXED_POOL(1);
    REQUIRE(filch_promise_create(pool, &promise, &future) == 0);
    model_explore();
    model_start(fulfil, (void *)0);
    REQUIRE(filch_future_then(future, &next, run_result, nullptr) == 0);
    filch_future_release(future);
    REQUIRE(filch_future_get(next, nullptr, FILCH_FOREVER) == 0);
    require_items_ran(1);
}

CHECK(promise_is_kept_while_the_pool_is_destroyed, 1, 2000)
{
    if (model_any(2))
        model_refuse_barrier();
    OPEN_FIXED_POOL(1);
    REQUIRE(filch_promise_create(pool, &promise, &future) == 0);
    REQUIRE(filch_future_then(future, &next, run_result, nullptr) == 0);
    filch_future_release(future);
    model_explore();
    int keeper = model_start(fulfil, (void *)0);
    REQUIRE(filch_pool_destroy(pool) == 0);
    int status = filch_future_get(next, nullptr, FILCH_FOREVER);
    REQUIRE(status == (items[0].runs ? 0 : -ECANCELED));
    filch_future_release(next);
    model_join(keeper);
    REQUIRE(model_bytes_in_use() == 0);
}

static void get_in_task(void *awaited)
{
    REQUIRE(filch_future_get(awaited, nullptr, FILCH_FOREVER) == 0);
    model_post(&items_run);
}

CHECK(only_worker_waits_for_a_continuation, 1, 2000)
{
    OPEN_FIXED_POOL(1);
    REQUIRE(filch_promise_create(pool, &promise, &future) == 0);
    REQUIRE(filch_future_then(future, &next, run_result, nullptr) == 0);
    filch_future_release(future);
    model_explore();
    REQUIRE(filch_submit(pool, get_in_task, next) == 0);
    /* With a backlog, queueing the continuation signals nobody by itself. */
    submit_item(1);
    fulfil((void *)0);
    model_await(&items_run, 3);
}

static void *meet(void *item, void *result, int status)
{
    (void)status;
    item_run(item);
    model_await(&items_run, 2);
    return result;
}

/* An outsider's continuations pass through the mailbox, and are then in no queue for a moment. */
CHECK(two_continuations_find_two_workers, 1, 1500)
{
    OPEN_FIXED_POOL(2);
    REQUIRE(filch_promise_create(pool, &promise, &future) == 0);
    for (int i = 0; i < 2; i++)
        REQUIRE(filch_future_then(future, nullptr, meet, item_prepare(i)) == 0);
    model_explore();
    REQUIRE(filch_promise_fulfil(promise, nullptr) == 0);
    model_await(&items_run, 2);
}

static void get_cancelled(void *awaited)
{
    REQUIRE(filch_future_get(awaited, nullptr, FILCH_FOREVER) == -ECANCELED);
}

static void cancel_and_reuse_the_source(void *unused)
{
    REQUIRE(filch_promise_create(pool, &promise, &future) == 0);
    REQUIRE(filch_future_then(future, &next, run_result, unused) == 0);
    filch_future_release(future);
    REQUIRE(filch_submit(pool, get_cancelled, next) == 0);
    model_settle();
    model_explore();
    REQUIRE(filch_future_cancel(next) == 0);
    filch_promise_release(promise);
    REQUIRE(filch_promise_create(pool, &promise, &future) == 0);
}

CHECK(source_is_reused_after_a_waiter_visited_it, 1, 500)
{
    OPEN_FIXED_POOL(2);
    REQUIRE(filch_submit(pool, cancel_and_reuse_the_source, nullptr) == 0);
    REQUIRE(filch_pool_wait(pool, FILCH_FOREVER) == 0);
}

static void compose_and_get(void *wants_all)
{
    filch_future *inputs[2];
    for (int i = 0; i < 2; i++)
        REQUIRE(filch_async(pool, &inputs[i], item_result, item_prepare(i)) == 0);
    REQUIRE((wants_all ? filch_future_all : filch_future_any)(pool, &next, inputs, 2) == 0);
    for (int i = 0; i < 2; i++)
        filch_future_release(inputs[i]);
    void *winner;
    REQUIRE(filch_future_get(next, &winner, FILCH_FOREVER) == 0);
    REQUIRE(wants_all ? items[0].runs && items[1].runs : items[(uintptr_t)winner].runs);
    filch_future_release(next);
}

CHECK(all_and_any_against_their_inputs, 1, 2500)
{
    OPEN_FIXED_POOL(2);
    model_explore();
    void *wants_all = (void *)(uintptr_t)model_any(2);
    if (model_any(2))
        compose_and_get(wants_all);
    else
        REQUIRE(filch_submit(pool, compose_and_get, wants_all) == 0);
    REQUIRE(filch_pool_wait(pool, FILCH_FOREVER) == 0);
    close_pool();
}

CHECK(waiter_for_any_learns_that_no_thread_will_come, 1, 1000)
{
    OPEN_POOL(.min_workers = 1, .max_workers = 3);
    model_refuse_threads();
    model_explore();
    REQUIRE(filch_submit(pool, compose_and_get, nullptr) == 0);
    model_await(&items_run, 1);
}

static void get_next(void *unused)
{
    (void)unused;
    REQUIRE(filch_future_get(next, nullptr, FILCH_FOREVER) == 0);
    filch_future_release(next);
}

/* The waiter may run the continuation before the outsider has put its entry anywhere. */
CHECK(destroy_against_an_outsider_that_queues_a_continuation, 1, 3000)
{
    OPEN_FIXED_POOL(1);
    REQUIRE(filch_promise_create(pool, &promise, &future) == 0);
    REQUIRE(filch_future_then(future, &next, run_result, nullptr) == 0);
    filch_future_release(future);
    REQUIRE(filch_submit(pool, get_next, nullptr) == 0);
    model_explore();
    int outsider = model_start(fulfil, nullptr);
    model_await(&items_run, 1);
    REQUIRE(filch_pool_destroy(pool) == 0);
    model_join(outsider);
    REQUIRE(model_bytes_in_use() == 0);
}
