/* A shared number that orders nothing, so that it hides no race from ThreadSanitizer. */
#ifndef TORTURE_TALLY_H
#define TORTURE_TALLY_H

#include <stdatomic.h>

typedef atomic_long tally;

static inline long tally_get(const tally *number)
{
    return atomic_load_explicit(number, memory_order_relaxed);
}

static inline void tally_set(tally *number, long value)
{
    atomic_store_explicit(number, value, memory_order_relaxed);
}

/* Returns what it held before. */
static inline long tally_add(tally *number, long amount)
{
    return atomic_fetch_add_explicit(number, amount, memory_order_relaxed);
}

#endif
