#include "task/every_wait.h"

typedef struct {
    filch_fn fn;
    void *arg;
    filch_promise *promise;
} errand;

static void *run_errand(void *arg)
{
    const errand *task = arg;
    task->fn(task->arg);
    return nullptr;
}

static void *continue_with_errand(void *task, void *result, int status)
{
    (void)result, (void)status;
    return run_errand(task);
}

static void run_errand_and_keep_promise(void *task)
{
    run_errand(task);
    keep(((errand *)task)->promise, 0);
}

static filch_future *start_future(wait_kind kind, filch_pool *pool, errand *task)
{
    if (kind == FOR_PROMISE) {
        pledge result = make_pledge(pool);
        task->promise = result.promise;
        REQUIRE_OK(filch_submit(pool, run_errand_and_keep_promise, task));
        return result.future;
    }
    if (kind == FOR_CONTINUATION)
        return then(async(pool, identity, nullptr), continue_with_errand, task);
    filch_future *input = async(pool, run_errand, task), *combined;
    if (kind == FOR_FUTURE)
        return input;
    REQUIRE_OK(
        (kind == FOR_ALL_OF ? filch_future_all : filch_future_any)(pool, &combined, &input, 1));
    filch_future_release(input);
    return combined;
}

void start_and_await(wait_kind kind, filch_pool *pool, filch_fn fn, void *arg, int64_t timeout)
{
    if (kind == FOR_GROUP || kind == FOR_SERIAL_GROUP) {
        filch_group *group;
        filch_group_options options = {.limit = kind == FOR_SERIAL_GROUP};
        REQUIRE_OK(filch_group_create_with(pool, &group, &options));
        REQUIRE_OK(filch_group_submit(group, fn, arg));
        REQUIRE_OK(filch_group_wait(group, timeout));
        filch_group_destroy(group);
    } else if (kind == FOR_TIMER) {
        filch_timer *timer;
        REQUIRE_OK(filch_timer_start(pool, &timer, fn, arg, 100 * MICROSECOND, 0));
        REQUIRE_OK(filch_timer_wait(timer, timeout));
        filch_timer_release(timer);
    } else {
        errand task = {fn, arg, nullptr};
        filch_future *future = start_future(kind, pool, &task);
        REQUIRE_OK(filch_future_get(future, nullptr, timeout));
        filch_future_release(future);
    }
}
