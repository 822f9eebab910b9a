/* The parker and the parking lot lose no wake-up. */
#include "ledger.h"
#include "sleep/lot.h"
#include "sync/parker.h"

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
    lot_signal(latch);
}

static void await_latch(void *latch)
{
    for (;;) {
        uint32_t ticket = lot_prepare(latch);
        if (atomic_load_explicit((_Atomic(bool) *)latch, memory_order_acquire))
            return;
        lot_sleep(latch, ticket, FILCH_FOREVER);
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
