/* Wait queues: any number of threads sleep on an address, the *key*, until a condition holds.
 * As in WebKit's ParkingLot, keys are hashed to buckets and never read, so a waiter may free the
 * object as soon as its condition holds.
 *
 *     waiter                         signaller
 *     1. add a node for the key      1. make the condition true
 *     2. full fence                  2. full fence
 *     3. test the condition          3. wake the key's nodes, if the bucket has any
 *     4. sleep
 *
 * Thanks to the fences, either the waiter's step 3 sees the condition or the signaller's step 3
 * sees the node. A waiter may add nodes for several keys. It may be woken for no reason, so it
 * always tests its condition again.
 *
 * Each bucket has a lock, for which only waiters wait. A signaller that finds it taken leaves a
 * mark and goes on, and the holder wakes in its place as it unlocks. The mark does not say which
 * key it is for, so that is the whole bucket, or for wake_one the oldest waiter of each key.
 *
 * Nodes lie on their waiter's stack. A signaller unlinks them under the lock and uses them after
 * it, so a waiter does not leave until each of its unlinked nodes has been counted in `wakes`.
 */
#ifndef FILCH_SYNC_WAIT_QUEUE_H
#define FILCH_SYNC_WAIT_QUEUE_H

#include "platform/platform.h"

enum { WAIT_BUCKET_BITS = 12 };

struct wait_node {
    const void *key;
    struct waiter *waiter;
    struct wait_node *sibling;         /* of the same waiter */
    struct wait_node *next, *previous; /* a ring; `previous` is NULL once it is unlinked */
};

struct waiter {
    _Atomic(uint32_t) wakes;
    struct wait_node *nodes;
};

struct wait_bucket {
    _Atomic(uint32_t) state; /* 0 if it is empty and unlocked */
    struct wait_node *oldest;
};

extern INTERNAL struct wait_bucket wait_buckets[1 << WAIT_BUCKET_BITS];

static inline struct wait_bucket *wait_bucket_of(const void *key)
{
    return &wait_buckets[(uintptr_t)key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - WAIT_BUCKET_BITS)];
}

static inline void waiter_begin(struct waiter *waiter)
{
    atomic_init(&waiter->wakes, 0);
    waiter->nodes = nullptr;
}

/* It ends with a full fence. */
void waiter_add(struct waiter *waiter, struct wait_node *node, const void *key);
/* False if the deadline came first. */
bool waiter_sleep(struct waiter *waiter, int64_t deadline);
void waiter_end(struct waiter *waiter);

/* False only if nobody waits on the key. */
static inline bool key_may_have_waiters(const void *key)
{
    return atomic_load_explicit(&wait_bucket_of(key)->state, memory_order_relaxed) != 0;
}

void wake_waiters(const void *key, bool all);

static inline void wake_all(const void *key)
{
    if (unlikely(key_may_have_waiters(key)))
        wake_waiters(key, true);
}

/* Wakes the one that has waited longest. Calls that overlap may wake just one between them, so a
 * waiter that leaves while the condition still holds must call this again. */
static inline void wake_one(const void *key)
{
    if (unlikely(key_may_have_waiters(key)))
        wake_waiters(key, false);
}

/* In a forked child, where no waiter exists. */
void wait_queues_clear(void);

#endif
