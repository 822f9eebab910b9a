/* Policy: whether the steps of a graph or a pipeline are worth moving to another CPU.
 *
 * Some steps are timed, and a score, the *quickness*, sums them up. While it is high, steps that
 * become ready stay with their task (parallel/ready_list.h).
 */
#ifndef FILCH_POLICY_STEPS_H
#define FILCH_POLICY_STEPS_H

#include "platform/platform.h"

enum {
    /* Shorter steps than these are quick. Rows: graph random, pipeline tiny; graph wavefront would
       rather do without. */
    QUICK_NODE = 100,
    QUICK_ITEM = 600,
    STEPS_PER_TIMING = 32,
    QUICKNESS_NEEDED = 6,
    QUICKNESS_MOST = 18,
    /* How long a thief watches a step before it takes the others that are ready. Row: graph. */
    LOAN_PATIENCE = 1 * MICROSECOND,
    /* A pipeline's default limit. Row: pipeline 20us. */
    ITEMS_PER_THREAD = 4
};

static inline bool steps_are_quick(int quickness)
{
    return quickness >= QUICKNESS_NEEDED;
}

/* Steps that are shared between CPUs miss the cache, and look slower than they are. So a few quick
 * ones outweigh many that are a little slow. */
static inline int quickness_after(int before, uint64_t taken, uint64_t quick)
{
    enum { FOR_QUICK = 3, FOR_SLOW = -1, FOR_VERY_SLOW = -9, VERY = 8 };
    int after = before + (taken < quick          ? FOR_QUICK
                          : taken < VERY * quick ? FOR_SLOW
                                                 : FOR_VERY_SLOW);
    return after < 0 ? 0 : after > QUICKNESS_MOST ? QUICKNESS_MOST : after;
}

#endif
