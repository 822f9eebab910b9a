/* Telling quick steps of a graph or a pipeline from slow ones. */
#include "policy/steps.h"
#include "support/test.h"

static int after_steps(int quickness, int count, uint64_t taken)
{
    for (int i = 0; i < count; i++)
        quickness = quickness_after(quickness, taken, QUICK_NODE);
    return quickness;
}

TEST(one_quick_step_is_not_enough_and_two_are)
{
    REQUIRE(!steps_are_quick(after_steps(0, 1, 10)));
    REQUIRE(steps_are_quick(after_steps(0, 2, 10)));
}

TEST(steps_that_are_slowed_by_cache_misses_still_count_as_quick)
{
    int quickness = after_steps(0, 10, 10);
    for (int round = 0; round < 100; round++) {
        quickness = after_steps(after_steps(quickness, 3, 2 * (uint64_t)QUICK_NODE), 1, 10);
        REQUIRE(steps_are_quick(quickness));
    }
}

TEST(two_slow_steps_undo_any_number_of_quick_ones)
{
    REQUIRE(!steps_are_quick(after_steps(after_steps(0, 1000, 10), 2, MICROSECOND)));
}
