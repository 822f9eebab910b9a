/* Running out of memory gives an error, leaks nothing and loses no accepted task. */
#include "support/support.h"

static test_heap heap;
static filch_pool *pool;

TEST(creation_fails_cleanly_at_each_allocation)
{
    int status = -ENOMEM;
    for (long granted = 0; status != 0; granted++) {
        filch_config config = {.min_workers = 3, .allocator = heap_allocator(&heap)};
        heap_fail_after(&heap, granted);
        status = filch_pool_create(&pool, &config);
        if (status != 0) {
            REQUIRE_EQ(status, -ENOMEM);
            REQUIRE(pool == nullptr);
            REQUIRE_EQ(heap.live_blocks, 0);
            WAIT_UNTIL(list_threads("filch", nullptr) == 0);
        }
    }
    REQUIRE_GE(heap.refusals, 1);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static atomic_int runs;
static atomic_int accepted;

static bool was_accepted(int status)
{
    REQUIRE(status == 0 || status == -ENOMEM);
    accepted += status == 0;
    return status == 0;
}

static void submit_until_refused(void *unused)
{
    static void *args[1000];
    size_t queued;
    (void)unused;
    REQUIRE_OK(filch_pool_pause(pool));
    heap_fail_after(&heap, 3);
    while (was_accepted(filch_submit(pool, increment, &runs)))
        continue;

    heap_fail_after(&heap, 2);
    for (size_t i = 0; i < COUNT_OF(args); i++)
        args[i] = &runs;
    while (filch_submit_batch(pool, increment, args, COUNT_OF(args), &queued) == 0)
        accepted += (int)queued;
    REQUIRE(queued < COUNT_OF(args));
    accepted += (int)queued;
    REQUIRE_OK(filch_pool_resume(pool));
}

TEST_EACH(queue_that_cannot_grow_refuses_and_runs_the_rest, variant, 4)
{
    pool = POOL(.min_workers = 2, .fifo = variant & 1, .allocator = heap_allocator(&heap));
    if (variant & 2)
        run_on_worker(pool, submit_until_refused, nullptr);
    else
        submit_until_refused(nullptr);
    settle(pool);
    REQUIRE_EQ(runs, accepted);

    heap_recover(&heap);
    run_on_worker(pool, increment, &runs);
    REQUIRE_EQ(runs, accepted + 1);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(heap.live_blocks, 0);
}

static void *count_run(void *unused)
{
    increment(&runs);
    return unused;
}

static void *count_continuation(void *arg, void *result, int status)
{
    (void)result, (void)status;
    return count_run(arg);
}

static void count_run_of_copy(void *copy)
{
    count_run(copy);
}

static void use_futures(void)
{
    filch_future *future;
    filch_future *combined;
    filch_promise *promise;
    if (was_accepted(filch_async(pool, &future, count_run, nullptr))) {
        was_accepted(filch_future_then(future, nullptr, count_continuation, nullptr));
        if (filch_future_all(pool, &combined, &future, 1) == 0)
            REQUIRE_OK(filch_future_get(combined, nullptr, FILCH_FOREVER));
        filch_future_release(combined);
    }
    filch_future_release(future);

    if (filch_promise_create(pool, &promise, &future) == 0) {
        was_accepted(filch_future_then(future, nullptr, count_continuation, nullptr));
        REQUIRE_OK(filch_promise_fulfil(promise, nullptr));
    }
    filch_promise_release(promise);
    filch_future_release(future);
}

static void use_everything(void *unused)
{
    static char large[4 * FILCH_INLINE_ARG_SIZE];
    filch_group *group;
    (void)unused;
    was_accepted(filch_submit(pool, increment, &runs));
    was_accepted(filch_submit_with(pool, count_run_of_copy, large,
                                   &(filch_task_options){.arg_size = sizeof large}));
    was_accepted(filch_submit_with(pool, increment, &runs,
                                   &(filch_task_options){.priority = FILCH_PRIORITY_HIGH}));
    was_accepted(filch_timer_start(pool, nullptr, increment, &runs, MICROSECOND, 0));
    for (unsigned limit = 0; limit < 2; limit++) {
        if (filch_group_create_with(pool, &group, &(filch_group_options){.limit = limit}) == 0)
            for (int i = 0; i < 3; i++)
                was_accepted(filch_group_submit(group, increment, &runs));
        filch_group_destroy(group);
    }
    use_futures();
    REQUIRE_EQ(fib_by_joins(pool, 10), 55);
}

/* Memory never comes back here, so whatever was accepted must need no more of it. */
TEST_EACH(accepted_work_runs_whichever_allocation_fails_first, variant, 4)
{
    long refusals_before = -1;
    for (long granted = 0; heap.refusals > refusals_before; granted++) {
        refusals_before = heap.refusals;
        heap_recover(&heap);
        pool = POOL(.min_workers = (unsigned)variant & 1, .allocator = heap_allocator(&heap));
        heap_fail_after(&heap, granted);
        if (variant & 2)
            filch_submit(pool, use_everything, nullptr);
        else
            use_everything(nullptr);
        settle(pool);
        REQUIRE_OK(filch_pool_destroy(pool));
        REQUIRE_EQ(runs, accepted);
        REQUIRE_EQ(heap.live_blocks, 0);
    }
    REQUIRE_GE(heap.refusals, 1);
    REQUIRE_GE(runs, 13);
}
