/* A stopwatch that one thread at a time works and any thread reads.
 *
 * It is one word, so a reader never sees half a change: twice the total while it stands, and while
 * it runs, twice (the total less the time of the start), plus one.
 */
#ifndef FILCH_BASE_STOPWATCH_H
#define FILCH_BASE_STOPWATCH_H

#include <stdint.h>

#include "base/atomics.h"

/* Zeroed, it stands at 0. */
struct stopwatch {
    _Atomic(int64_t) word;
};

static inline void stopwatch_start(struct stopwatch *watch, int64_t now)
{
    int64_t word = atomic_load_explicit(&watch->word, memory_order_relaxed);
    if (!(word & 1))
        atomic_store_explicit(&watch->word, word - 2 * now + 1, memory_order_relaxed);
}

static inline void stopwatch_stop(struct stopwatch *watch, int64_t now)
{
    int64_t word = atomic_load_explicit(&watch->word, memory_order_relaxed);
    if (word & 1)
        atomic_store_explicit(&watch->word, word - 1 + 2 * now, memory_order_relaxed);
}

static inline uint64_t stopwatch_read(const struct stopwatch *watch, int64_t now)
{
    int64_t word = atomic_load_explicit(&watch->word, memory_order_relaxed);
    int64_t total = word & 1 ? (word - 1) / 2 + now : word / 2;
    return total > 0 ? (uint64_t)total : 0;
}

#endif
