/* Tasks that follow a future. */
#include "futures.h"

static pthread_t main_thread;

static void *report_status(void *unused, void *result, int status)
{
    (void)unused;
    REQUIRE(!pthread_equal(pthread_self(), main_thread));
    REQUIRE(result == nullptr);
    return AS_POINTER(status);
}

TEST_EACH(continuation_runs_on_a_worker_and_sees_how_its_source_ended, beforehand, 2)
{
    main_thread = pthread_self();
    filch_pool *pool = POOL(0);
    pledge source = make_pledge(pool);
    if (beforehand)
        REQUIRE_OK(filch_promise_fail(source.promise, -EIO));
    filch_future *next = then(source.future, report_status, nullptr);
    filch_promise_release(source.promise);
    REQUIRE_EQ(take(next), beforehand ? -EIO : -ECANCELED);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void *count_continuation(void *counts, void *result, int status)
{
    (void)result, (void)status;
    return tally_run_async(counts);
}

static const filch_task_options tallied = {.done = tally_done};

TEST(continuations_ignore_the_queue_limit_and_need_no_future)
{
    tally counts = {};
    filch_pool *pool = POOL(.queue_limit = 1);
    pledge source = make_pledge(pool);
    REQUIRE_OK(filch_pool_pause(pool));
    REQUIRE_OK(filch_submit(pool, do_nothing, nullptr));
    for (int i = 0; i < 100; i++) {
        REQUIRE_OK(
            filch_future_then_with(source.future, nullptr, count_continuation, &counts, &tallied));
        if (i == 50)
            keep(source.promise, 0);
    }
    filch_future_release(source.future);
    REQUIRE_EQ(counts.runs, 0);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_TALLY(counts, 100, 0);
}

TEST(continuation_added_as_its_source_ends_runs_once)
{
    filch_pool *pool = POOL(.parallelism = 2);
    REPEAT_FOR (SECOND / 4, round) {
        filch_future *source = async(pool, identity, AS_POINTER(round));
        compute_ns(round % 100 * 20L);
        REQUIRE_EQ(take(then(source, add_one, nullptr)), round + 1);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(cancelled_continuation_leaves_its_source_alone)
{
    tally counts = {};
    filch_future *next;
    filch_pool *pool = POOL(0);
    pledge source = make_pledge(pool);
    REQUIRE_OK(filch_future_then_with(source.future, &next, count_continuation, &counts, &tallied));
    REQUIRE_OK(filch_future_cancel(next));
    REQUIRE_TALLY(counts, 0, 1);
    REQUIRE_EQ(take_error(next), -ECANCELED);
    keep(source.promise, 5);
    REQUIRE_EQ(take(source.future), 5);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_TALLY(counts, 0, 1);
}

static void *add_one_to_pointee(void *unused, void *result, int status)
{
    return add_one(unused, AS_POINTER(*(int *)result), status);
}

static void scribble(void *copy)
{
    *(int *)copy = -1;
}

TEST(source_stays_alive_for_its_continuation)
{
    int arg = 41;
    filch_future *source;
    filch_pool *pool = POOL(0);
    REQUIRE_OK(filch_pool_pause(pool));
    REQUIRE_OK(
        filch_async_with(pool, &source, identity, &arg,
                         &(filch_task_options){.arg_size = sizeof arg, .arg_drop = scribble}));
    filch_future *next = then(source, add_one_to_pointee, nullptr);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(take(next), 42);
}

enum { LINKS = SCALED(1000000), SMALL_STACK = UNDER_TSAN ? 2 * 1024 * 1024 : 256 * 1024 };

static filch_future *long_chain_from(filch_future *future)
{
    for (int i = 0; i < LINKS; i++)
        future = then(future, add_one, nullptr);
    return future;
}

static void *build_and_await_chain(void *unused)
{
    return AS_POINTER(take(long_chain_from(async(nullptr, identity, unused))));
}

TEST(million_continuations_need_no_deep_stack)
{
    filch_pool *pool = POOL(.parallelism = 2, .stack_size = SMALL_STACK);
    pledge source = make_pledge(pool);
    filch_future *last = long_chain_from(source.future);
    keep(source.promise, 0);
    REQUIRE_EQ(take(last), LINKS);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(million_continuations_awaited_by_the_only_worker_need_no_deep_stack)
{
    filch_pool *pool = POOL(.max_workers = 1, .stack_size = SMALL_STACK);
    REQUIRE_EQ(take(async(pool, build_and_await_chain, nullptr)), LINKS);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST_EACH(chain_whose_source_ends_after_the_shutdown_is_cancelled, destroyed, 2)
{
    filch_pool *pool = POOL(0);
    pledge source = make_pledge(pool);
    filch_future *last = long_chain_from(source.future);
    REQUIRE_OK(filch_pool_shutdown(pool, FILCH_DRAIN, FILCH_FOREVER));
    REQUIRE_EQ(filch_future_then(last, nullptr, add_one, nullptr), -ESHUTDOWN);
    if (destroyed)
        REQUIRE_OK(filch_pool_destroy(pool));
    keep(source.promise, 0);
    REQUIRE_EQ(take_error(last), -ECANCELED);
    if (!destroyed)
        REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(long_chain_of_combinations_needs_no_deep_stack)
{
    filch_pool *pool = POOL(0);
    pledge source = make_pledge(pool);
    filch_future *last = source.future;
    for (int i = 0; i < LINKS / 4; i++) {
        filch_future *input = last;
        REQUIRE_OK((i % 2 ? filch_future_all : filch_future_any)(pool, &last, &input, 1));
        filch_future_release(input);
    }
    keep(source.promise, 0);
    REQUIRE_EQ(take(last), 0);
    REQUIRE_OK(filch_pool_destroy(pool));
}
