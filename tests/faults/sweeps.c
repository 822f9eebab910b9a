/* The k-th call fails, for every k: that call alone, and then it and all that follow. */
#include <limits.h>

#include "tours.h"

/* Timing changes how many calls a tour makes, so one tour without a fault is not yet the end. */
static void sweep(enum fault fault, int variant)
{
    struct plan plan = plan_tour(variant / 2);
    plan.runs_short = true;
    long tours_struck = 0;
    for (long k = 0; k < tours_struck + 3; k++) {
        plan.faults[fault] = (struct fault_plan){.first = k, .count = variant % 2 ? LONG_MAX : 1};
        play(&plan);
        tours_struck += faults_struck(fault) > 0;
    }
    REQUIRE_GE(tours_struck, 1);
}

TEST_EACH(every_allocation_may_fail, variant, 2 * POOL_SHAPES)
{
    sweep(FAULT_ALLOCATION, variant);
}

TEST_EACH(every_mapping_may_fail, variant, 2 * POOL_SHAPES)
{
    sweep(FAULT_MAPPING, variant);
}

TEST_EACH(every_thread_start_may_fail, variant, 2 * POOL_SHAPES)
{
    sweep(FAULT_THREAD, variant);
}

#ifndef PLAIN_POSIX /* it has no barrier */
TEST_EACH(every_barrier_may_fail, variant, 2 * POOL_SHAPES)
{
    sweep(FAULT_BARRIER, variant);
}

#endif

#if defined(__linux__) && !defined(PLAIN_POSIX)
/* A refused membarrier is replaced by a barrier that needs a mapping. */
TEST_EACH(barrier_and_its_replacement_may_fail_together, shape, POOL_SHAPES)
{
    struct plan plan = plan_tour(shape);
    plan.runs_short = true;
    plan.faults[FAULT_BARRIER] = (struct fault_plan){.first = 1, .count = LONG_MAX};
    for (long k = 0; k < 8; k++) {
        plan.faults[FAULT_MAPPING] = (struct fault_plan){.first = k, .count = LONG_MAX};
        play(&plan);
        REQUIRE_GE(faults_struck(FAULT_BARRIER), 1);
    }
}
#endif

TEST_EACH(everything_may_run_out_at_once, shape, POOL_SHAPES)
{
    struct plan plan = plan_tour(shape);
    plan.runs_short = true;
    plan.faults[FAULT_MAPPING] = (struct fault_plan){.count = LONG_MAX};
    plan.faults[FAULT_THREAD] =
        (struct fault_plan){.first = 1 + plan.configs[0].min_workers, .count = LONG_MAX};
    for (long k = 8; k < 40; k += 4) {
        plan.faults[FAULT_ALLOCATION] = (struct fault_plan){.first = k, .count = LONG_MAX};
        play(&plan);
    }
}
