/* The parker and the wait queues lose no wake-up. */
#include "ledger.h"
#include "sync/parker.h"
#include "sync/wait_queue.h"

static struct parker parker;

static void release_parker(void *unused)
{
    (void)unused;
    item_prepare(0);
    parker_release(&parker);
}

CHECK(parker_release_against_timeout, 6, 0)
{
    model_start(release_parker, nullptr);
    model_explore();
    if (!parker_wait(&parker, clock_now() + SECOND))
        REQUIRE(parker_wait(&parker, FILCH_FOREVER));
    item_run(&items[0]);
}

static void open_latch(void *latch)
{
    atomic_store_explicit((_Atomic(bool) *)latch, true, memory_order_release);
    fence_full();
    wake_all(latch);
}

static bool is_open(void *latch)
{
    return atomic_load_explicit((_Atomic(bool) *)latch, memory_order_acquire);
}

static void await_latch(void *latch)
{
    while (!is_open(latch)) {
        struct waiter waiter;
        struct wait_node node;
        waiter_begin(&waiter);
        waiter_add(&waiter, &node, latch);
        if (!is_open(latch))
            waiter_sleep(&waiter, FILCH_FOREVER);
        waiter_end(&waiter);
    }
}

CHECK(latch_is_freed_by_its_waiter, 6, 0)
{
    void *latch = pages_allocate(sizeof(bool));
    int signaller = model_start(open_latch, latch);
    model_explore();
    await_latch(latch);
    pages_release(latch, sizeof(bool));
    model_join(signaller);
}

CHECK(latch_has_two_waiters_and_two_signallers, 3, 2000)
{
    static _Atomic(bool) latch;
    int waiter = model_start(await_latch, &latch);
    model_start(open_latch, &latch);
    model_start(open_latch, &latch);
    model_explore();
    await_latch(&latch);
    model_join(waiter);
}
