/* Promises, and futures made of other futures. */
#include "futures.h"

TEST(promise_ends_its_future_once)
{
    filch_pool *pool = POOL(0);
    pledge kept = make_pledge(pool);
    pledge broken = make_pledge(pool);
    REQUIRE_OK(filch_pool_wait(pool, 0));
    REQUIRE_EQ(filch_promise_fail(kept.promise, 0), -EINVAL);
    REQUIRE(!filch_future_ready(kept.future));
    REQUIRE_OK(filch_promise_fulfil(kept.promise, AS_POINTER(1)));
    REQUIRE_EQ(filch_promise_fulfil(kept.promise, AS_POINTER(2)), -EALREADY);
    REQUIRE_EQ(filch_promise_fail(kept.promise, -EIO), -EALREADY);
    REQUIRE_OK(filch_promise_fail(broken.promise, 99));
    REQUIRE_EQ(filch_promise_fulfil(broken.promise, AS_POINTER(2)), -EALREADY);
    filch_promise_release(kept.promise);
    filch_promise_release(broken.promise);
    REQUIRE_EQ(take(kept.future), 1);
    REQUIRE_EQ(take_error(broken.future), 99);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void *take_error_async(void *future)
{
    return AS_POINTER(take_error(future));
}

TEST_EACH(abandoned_or_cancelled_promise_fails_its_waiters, cancelled, 2)
{
    filch_pool *pool = POOL(0);
    pledge lost = make_pledge(pool);
    pthread_t thread = spawn_thread(take_error_async, filch_future_retain(lost.future));
    filch_future *task = async(pool, take_error_async, filch_future_retain(lost.future));
    WAIT_UNTIL(stats_of(pool).workers_blocked == 1);
    if (cancelled) {
        REQUIRE_OK(filch_future_cancel(lost.future));
        REQUIRE_EQ(filch_promise_fulfil(lost.promise, nullptr), -EALREADY);
    }
    filch_promise_release(lost.promise);
    filch_future_release(lost.future);
    REQUIRE_EQ(AS_INT(join_thread(thread)), -ECANCELED);
    REQUIRE_EQ(take(task), -ECANCELED);
    REQUIRE_OK(filch_pool_destroy(pool));
}

enum { RACES = SCALED(20000) };
static pledge pledges[RACES];
static meeting racers = {.expected = 2};
static atomic_int progress[2];

static void *fulfil_all_as(void *racer)
{
    int self = AS_INT(racer);
    int wins = 0;
    meet(&racers);
    for (int i = 0; i < RACES; i++) {
        void *result;
        /* Keeps the two abreast. */
        progress[self] = i;
        if (i % 256 == 0)
            SPIN_UNTIL(progress[!self] >= i);
        int status = filch_promise_fulfil(pledges[i].promise, racer);
        REQUIRE_OK(filch_future_get(pledges[i].future, &result, FILCH_FOREVER));
        REQUIRE_EQ(status, result == racer ? 0 : -EALREADY);
        wins += status == 0;
    }
    return AS_POINTER(wins);
}

TEST(one_of_two_racing_fulfilments_wins)
{
    filch_pool *pool = POOL(0);
    for (int i = 0; i < RACES; i++)
        pledges[i] = make_pledge(pool);
    pthread_t rival = spawn_thread(fulfil_all_as, AS_POINTER(1));
    int wins = AS_INT(fulfil_all_as(AS_POINTER(0)));
    REQUIRE_EQ(wins + AS_INT(join_thread(rival)), RACES);
    for (int i = 0; i < RACES; i++) {
        filch_future_release(pledges[i].future);
        filch_promise_release(pledges[i].promise);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void pass_on(void *number)
{
    int link = AS_INT(number);
    keep(pledges[link + 1].promise, take(pledges[link].future) + 1);
}

TEST_EACH(chain_of_tasks_waiting_for_promises_finishes, variant, 3)
{
    bool backwards = variant == 2; /* only stand-ins can finish this one */
    filch_pool *pool = POOL(.parallelism = 2, .max_workers = variant == 0 ? 2 : 8);
    for (int i = 0; i <= 4; i++)
        pledges[i] = make_pledge(pool);
    for (int i = 0; i < 4; i++)
        REQUIRE_OK(filch_submit(pool, pass_on, AS_POINTER(backwards ? 3 - i : i)));
    WAIT_UNTIL(stats_of(pool).workers_blocked >= 2);
    keep(pledges[0].promise, 0);
    REQUIRE_EQ(take(pledges[4].future), 4);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(all_ends_after_the_last_input_with_the_first_error_in_the_array)
{
    filch_pool *pool = POOL(0);
    filch_pool *other = POOL(0);
    pledge first = make_pledge(pool);
    pledge second = make_pledge(other);
    filch_future *inputs[] = {async(other, identity, pool), first.future, second.future};
    filch_future *all;
    REQUIRE_OK(filch_future_all(pool, &all, inputs, 3));
    for (int i = 0; i < 3; i++)
        filch_future_release(inputs[i]);

    REQUIRE_OK(filch_promise_fail(second.promise, -EIO));
    REQUIRE_OK(filch_pool_destroy(other));
    REQUIRE(!filch_future_ready(all));
    REQUIRE_OK(filch_promise_fail(first.promise, -ENOENT));
    REQUIRE_EQ(take_error(all), -ENOENT);
    filch_promise_release(first.promise);
    filch_promise_release(second.promise);

    REQUIRE_OK(filch_future_all(pool, &all, nullptr, 0));
    REQUIRE(filch_future_ready(all));
    REQUIRE_EQ(take(all), 0);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST_EACH(any_ends_with_the_index_of_the_first_to_end, beforehand, 2)
{
    filch_pool *pool = POOL(0);
    filch_future *inputs[3];
    filch_future *any;
    for (int i = 0; i < 3; i++) {
        pledges[i] = make_pledge(pool);
        inputs[i] = pledges[i].future;
    }
    if (beforehand)
        REQUIRE_OK(filch_promise_fail(pledges[2].promise, -EIO));
    REQUIRE_OK(filch_future_any(pool, &any, inputs, 3));
    REQUIRE_EQ(filch_future_ready(any), beforehand);
    filch_promise_release(pledges[2].promise);
    keep(pledges[0].promise, 7);
    REQUIRE_EQ(take(any), 2);

    keep(pledges[1].promise, 8);
    REQUIRE_EQ(take(inputs[0]) + take(inputs[1]), 15);
    filch_future_release(inputs[2]);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void *mark_async(void *entry)
{
    ledger_mark(entry);
    return nullptr;
}

static void combine_running_tasks(void *pool)
{
    for (int round = 0; round < SCALED(2000); round++) {
        int *ledger = ledger_open(8);
        filch_future *inputs[8];
        filch_future *all;
        filch_future *any;
        for (int i = 0; i < 8; i++)
            inputs[i] = async(pool, mark_async, &ledger[i]);
        REQUIRE_OK(filch_future_any(pool, &any, inputs, 8));
        REQUIRE_OK(filch_future_all(pool, &all, inputs, 8));
        REQUIRE(filch_future_ready(inputs[take(any)]));
        REQUIRE_EQ(take(all), 0);
        ledger_close(ledger, 8);
        for (int i = 0; i < 8; i++)
            filch_future_release(inputs[i]);
    }
}

TEST_EACH(all_and_any_of_tasks_finish_from_outside_and_inside, extra_workers, 3)
{
    filch_pool *pool = fixed_pool(1 + (unsigned)extra_workers);
    combine_running_tasks(pool);
    run_on_worker(pool, combine_running_tasks, pool);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(cancelling_a_combination_leaves_its_inputs_alone)
{
    filch_pool *pool = POOL(0);
    pledge input = make_pledge(pool);
    filch_future *all;
    REQUIRE_OK(filch_future_all(pool, &all, &input.future, 1));
    REQUIRE_OK(filch_future_cancel(all));
    REQUIRE_EQ(take_error(all), -ECANCELED);
    keep(input.promise, 5);
    REQUIRE_EQ(take(input.future), 5);
    REQUIRE_OK(filch_pool_destroy(pool));
}
