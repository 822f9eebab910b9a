/* A task's callbacks count as part of it, wherever they run. */
#include "futures.h"

static test_heap heap;
static filch_pool *pool;
static filch_group *group;
static filch_future *future;

static void set_up(void)
{
    pool = POOL(.allocator = heap_allocator(&heap));
    REQUIRE_OK(filch_group_create(pool, &group));
}

static void tear_down(void)
{
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(heap.live_blocks, 0);
}

static void try_waits_then_destroy_group(void *unused, int status)
{
    (void)unused, (void)status;
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), -EDEADLK);
    REQUIRE_EQ(filch_future_get(future, nullptr, FILCH_FOREVER), -EDEADLK);
    filch_group_destroy(group);
}

static void cancel_future(void *unused)
{
    (void)unused;
    REQUIRE_OK(filch_future_cancel(future));
}

TEST_EACH(done_in_a_cancelling_call_cannot_wait_for_itself, from_a_task, 2)
{
    set_up();
    filch_task_options options = {
        .group = group, .delay_ns = HOUR, .done = try_waits_then_destroy_group};
    REQUIRE_OK(filch_async_with(pool, &future, identity, nullptr, &options));
    if (from_a_task)
        run_on_worker(pool, cancel_future, nullptr);
    else
        cancel_future(nullptr);
    REQUIRE_EQ(take_error(future), -ECANCELED);
    tear_down();
}

static void take_next(void *next, int status)
{
    (void)status;
    REQUIRE_EQ(take(*(filch_future **)next), 7);
}

static void cancel_one_whose_done_awaits_another(void *unused)
{
    filch_future *next;
    filch_task_options plain = {.group = group};
    filch_task_options delayed = {.group = group, .delay_ns = HOUR, .done = take_next};
    REQUIRE_OK(filch_group_submit(group, do_nothing, unused));
    REQUIRE_OK(filch_async_with(pool, &future, identity, &next, &delayed));
    REQUIRE_OK(filch_async_with(pool, &next, identity, AS_POINTER(7), &plain));
    cancel_future(nullptr);
    filch_future_release(future);
}

TEST(cancelled_task_keeps_no_later_one_of_a_serial_queue_waiting)
{
    pool = fixed_pool(1);
    REQUIRE_OK(filch_group_create_with(pool, &group, &(filch_group_options){.limit = 1}));
    run_on_worker(pool, cancel_one_whose_done_awaits_another, nullptr);
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void destroy_group(void *copy)
{
    filch_group_destroy(*(filch_group **)copy);
}

TEST(dropping_an_argument_may_destroy_the_tasks_group)
{
    set_up();
    filch_task_options options = {
        .group = group, .arg_size = sizeof(filch_group *), .arg_drop = destroy_group};
    REQUIRE_OK(filch_submit_with(pool, do_nothing, &group, &options));
    tear_down();
}
