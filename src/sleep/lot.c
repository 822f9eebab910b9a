#include "sleep/lot.h"

_Atomic(uint32_t) lot_bays[1 << LOT_BITS];

uint32_t lot_prepare(const void *key)
{
    uint32_t ticket = atomic_fetch_or_explicit(lot_bay(key), 1, memory_order_relaxed) | 1;
    /* Orders the mark before the test of the condition; pairs with the signaller's fence. */
    fence_after_rmw();
    return ticket;
}

bool lot_sleep(const void *key, uint32_t ticket, int64_t deadline)
{
    return futex_wait(lot_bay(key), ticket, deadline);
}

void lot_wake(const void *key)
{
    /* If another signaller voids the tickets first, it does the waking. */
    uint32_t ticket = atomic_load_explicit(lot_bay(key), memory_order_relaxed) | 1;
    if (atomic_compare_exchange_strong_explicit(lot_bay(key), &ticket, ticket + 1,
                                                memory_order_relaxed, memory_order_relaxed))
        futex_wake(lot_bay(key));
}
