/* A correct program whose waiter claims a continuation in the instant that it is queued. */
#include <filch.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { ROUNDS = 5000 };

static int handed_over;
static atomic_int waits_begun;

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void *read_it(void *round, void *result, int status)
{
    require(!status && handed_over == *(int *)round);
    return result;
}

static void *await_continuation(void *continuation)
{
    atomic_fetch_add_explicit(&waits_begun, 1, memory_order_relaxed);
    require(filch_future_get(continuation, nullptr, FILCH_FOREVER) == 0);
    return nullptr;
}

int main(void)
{
    filch_pool *pool;
    require(filch_pool_create(&pool, &(filch_config){.spin_ns = 1000000}) == 0);
    for (int round = 0; round < ROUNDS; round++) {
        filch_promise *promise;
        filch_future *source, *continuation, *waiter;
        require(filch_promise_create(pool, &promise, &source) == 0 &&
                filch_future_then(source, &continuation, read_it, &round) == 0 &&
                filch_async(pool, &waiter, await_continuation, continuation) == 0);
        while (atomic_load_explicit(&waits_begun, memory_order_relaxed) <= round)
            sched_yield();
        handed_over = round;
        require(filch_promise_fulfil(promise, nullptr) == 0 &&
                filch_future_get(waiter, nullptr, FILCH_FOREVER) == 0);
        filch_promise_release(promise);
        filch_future_release(source);
        filch_future_release(continuation);
        filch_future_release(waiter);
    }
    return filch_pool_destroy(pool) != 0;
}
