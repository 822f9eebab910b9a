/* The parking lot: any number of threads sleep on an address until a condition holds.
 *
 *     waiter                         signaller
 *     ticket = lot_prepare(key)      make the condition true
 *     (a fence)                      full fence
 *     test the condition             lot_signal(key)
 *     lot_sleep(key, ticket, ...)
 *
 * Either the waiter sees the condition, or the signaller sees the waiter and voids its ticket. The
 * key is only hashed, never read, so the waiter may free the object as soon as the condition holds.
 * Keys can collide; a waiter tests its condition again whenever it wakes.
 */
#ifndef FILCH_SLEEP_LOT_H
#define FILCH_SLEEP_LOT_H

#include "platform/platform.h"

#ifndef LOT_BITS
#define LOT_BITS 12
#endif

/* Odd while somebody may be waiting. */
extern _Atomic(uint32_t) lot_bays[1 << LOT_BITS] __attribute__((visibility("hidden")));

static inline _Atomic(uint32_t) *lot_bay(const void *key)
{
    return &lot_bays[(uintptr_t)key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - LOT_BITS)];
}

static inline bool lot_has_waiters(const void *key)
{
    return atomic_load_explicit(lot_bay(key), memory_order_relaxed) & 1;
}

void lot_wake(const void *key);

static inline void lot_signal(const void *key)
{
    if (unlikely(lot_has_waiters(key)))
        lot_wake(key);
}

uint32_t lot_prepare(const void *key);
/* False once the deadline is past. */
bool lot_sleep(const void *key, uint32_t ticket, int64_t deadline);

#endif
