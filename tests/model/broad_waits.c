/* A worker that waits for one future may have to run others first, and must hear of them. */
#include "pools.h"

static filch_future *awaited;
static filch_promise *promise;
static unsigned cue;

static void get_awaited(void *unused)
{
    (void)unused;
    model_post(&cue);
    model_explore();
    REQUIRE(filch_future_get(awaited, nullptr, FILCH_FOREVER) == 0);
    model_post(&items_run);
}

static void *run_item(void *item, void *result, int status)
{
    (void)result;
    (void)status;
    return item_result(item);
}

/* The waiter first visits the input when it learns that there is no thread to spare. */
CHECK(waiter_for_any_marks_an_input_as_it_is_queued, 1, 2500)
{
    OPEN_FIXED_POOL(2);
    filch_future *source, *input;
    REQUIRE(filch_promise_create(pool, &promise, &source) == 0);
    REQUIRE(filch_future_then(source, &input, run_item, item_prepare(0)) == 0);
    REQUIRE(filch_future_any(pool, &awaited, &input, 1) == 0);
    REQUIRE(filch_submit(pool, get_awaited, nullptr) == 0);
    model_await(&cue, 1);
    REQUIRE(filch_submit(pool, await_items, (void *)2) == 0);
    REQUIRE(filch_submit(pool, await_items, (void *)2) == 0);
    REQUIRE(filch_promise_fulfil(promise, nullptr) == 0);
    model_await(&items_run, 2);
}

static void *do_nothing(void *unused)
{
    return unused;
}

static _Atomic(bool) is_set_up;

static void get_when_set_up(void *unused)
{
    while (!atomic_load_explicit(&is_set_up, memory_order_acquire))
        cpu_relax();
    get_awaited(unused);
}

static void cancel(void *future)
{
    filch_future_cancel(future);
}

CHECK(only_worker_waits_for_a_future_over_its_groups_limit, 1, 1500)
{
    OPEN_FIXED_POOL(1);
    filch_task_options options = {};
    filch_group_options serial = {.limit = 1};
    REQUIRE(filch_group_create_with(pool, &options.group, &serial) == 0);
    REQUIRE(filch_submit(pool, get_when_set_up, nullptr) == 0);
    filch_future *first;
    REQUIRE(filch_async_with(pool, &first, do_nothing, nullptr, &options) == 0);
    REQUIRE(filch_group_submit(options.group, item_run, item_prepare(0)) == 0);
    REQUIRE(filch_async_with(pool, &awaited, item_result, item_prepare(1), &options) == 0);
    atomic_store_explicit(&is_set_up, true, memory_order_release);
    model_explore();
    model_start(cancel, first);
    model_await(&items_run, 3);
}
