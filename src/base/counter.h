/* A counter that one thread at a time raises and any thread reads. */
#ifndef FILCH_BASE_COUNTER_H
#define FILCH_BASE_COUNTER_H

#include <stdint.h>

#include "base/atomics.h"

struct counter {
    _Atomic(uint64_t) value;
};

static inline uint64_t counter_read(const struct counter *counter)
{
    return atomic_load_explicit(&counter->value, memory_order_relaxed);
}

static inline void counter_add(struct counter *counter, int64_t amount)
{
    atomic_store_explicit(&counter->value, counter_read(counter) + (uint64_t)amount,
                          memory_order_relaxed);
}

/* Counters are read one after another, so under load a difference can come out below zero. */
static inline uint64_t count_excess(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

#endif
