#include "sync/wait_queue.h"

#include <string.h>

/* The bits of a bucket's state. */
enum { HAS_NODES = 1, LOCKED = 2, MISSED_ALL = 4, MISSED_ONE = 8 };

struct wait_bucket wait_buckets[1 << WAIT_BUCKET_BITS];

static bool change(struct wait_bucket *bucket, uint32_t *seen, uint32_t next)
{
    /* Hands on the ring, and what a signaller that left its mark wrote; pairs with itself. */
    return atomic_compare_exchange_strong_explicit(&bucket->state, seen, next, memory_order_acq_rel,
                                                   memory_order_relaxed);
}

static void lock(struct wait_bucket *bucket)
{
    for (;; thread_yield()) {
        uint32_t seen = atomic_load_explicit(&bucket->state, memory_order_relaxed);
        if (!(seen & LOCKED) && change(bucket, &seen, seen | LOCKED))
            return;
    }
}

static void link_node(struct wait_bucket *bucket, struct wait_node *node)
{
    if (!bucket->oldest)
        bucket->oldest = node->previous = node;
    node->next = bucket->oldest;
    node->previous = node->next->previous;
    node->previous->next = node;
    node->next->previous = node;
}

static void unlink_node(struct wait_bucket *bucket, struct wait_node *node)
{
    if (bucket->oldest == node)
        bucket->oldest = node->next == node ? nullptr : node->next;
    node->previous->next = node->next;
    node->next->previous = node->previous;
    node->previous = nullptr;
}

static bool has_key(const struct wait_node *list, const void *key)
{
    while (list && list->key != key)
        list = list->next;
    return list;
}

/* Moves the key's nodes to the list `taken`: all, or the oldest unless the list has one. A NULL key
 * stands for each key. */
static void take_nodes(struct wait_bucket *bucket, const void *key, bool all,
                       struct wait_node **taken)
{
    struct wait_node *next = bucket->oldest, *newest = next ? next->previous : nullptr;
    for (struct wait_node *node = nullptr; node != newest;) {
        node = next;
        next = node->next;
        if ((key && node->key != key) || (!all && has_key(*taken, node->key)))
            continue;
        unlink_node(bucket, node);
        node->next = *taken;
        *taken = node;
        if (key && !all)
            return;
    }
}

static void unlock_and_wake(struct wait_bucket *bucket, struct wait_node *taken)
{
    uint32_t seen = atomic_load_explicit(&bucket->state, memory_order_relaxed);
    do {
        if (seen & (MISSED_ALL | MISSED_ONE))
            take_nodes(bucket, nullptr, seen & MISSED_ALL, &taken);
    } while (!change(bucket, &seen, bucket->oldest ? HAS_NODES : 0));

    while (taken) {
        _Atomic(uint32_t) *wakes = &taken->waiter->wakes;
        taken = taken->next;
        /* Ends the use of the node, and publishes the condition; pairs with count_wakes. */
        atomic_fetch_add_explicit(wakes, 1, memory_order_release);
        futex_wake(wakes);
    }
}

void wake_waiters(const void *key, bool all)
{
    struct wait_bucket *bucket = wait_bucket_of(key);
    uint32_t mark = all ? MISSED_ALL : MISSED_ONE;
    uint32_t seen = atomic_load_explicit(&bucket->state, memory_order_relaxed);
    while (!change(bucket, &seen, seen | (seen & LOCKED ? mark : LOCKED)))
        continue;
    if (seen & LOCKED)
        return;
    struct wait_node *taken = nullptr;
    take_nodes(bucket, key, all, &taken);
    unlock_and_wake(bucket, taken);
}

void waiter_add(struct waiter *waiter, struct wait_node *node, const void *key)
{
    *node = (struct wait_node){.key = key, .waiter = waiter, .sibling = waiter->nodes};
    waiter->nodes = node;
    struct wait_bucket *bucket = wait_bucket_of(key);
    lock(bucket);
    link_node(bucket, node);
    unlock_and_wake(bucket, nullptr);
    /* Orders the node before the test of the condition; pairs with the signaller's fence. */
    fence_after_rmw();
}

static uint32_t count_wakes(const struct waiter *waiter)
{
    /* Pairs with the release in unlock_and_wake. */
    return atomic_load_explicit(&waiter->wakes, memory_order_acquire);
}

bool waiter_sleep(struct waiter *waiter, int64_t deadline)
{
    while (!count_wakes(waiter))
        if (!futex_wait(&waiter->wakes, 0, deadline))
            return false;
    return true;
}

void waiter_end(struct waiter *waiter)
{
    if (!waiter->nodes->sibling && count_wakes(waiter))
        return;
    uint32_t taken = 0;
    for (struct wait_node *node = waiter->nodes; node; node = node->sibling) {
        struct wait_bucket *bucket = wait_bucket_of(node->key);
        lock(bucket);
        if (node->previous)
            unlink_node(bucket, node);
        else
            taken++;
        unlock_and_wake(bucket, nullptr);
    }
    for (uint32_t wakes; (wakes = count_wakes(waiter)) != taken;)
        futex_wait(&waiter->wakes, wakes, FILCH_FOREVER);
}

void wait_queues_clear(void)
{
    /* Writing only what is in use leaves the other pages shared with the parent. */
    for (size_t i = 0; i < sizeof wait_buckets / sizeof *wait_buckets; i++)
        if (atomic_load_explicit(&wait_buckets[i].state, memory_order_relaxed))
            memset(&wait_buckets[i], 0, sizeof wait_buckets[i]);
}
