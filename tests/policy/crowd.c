#include "policy/crowd.h"
#include "policy/threads.h"
#include "support/test.h"

TEST(a_window_grows_with_losses_up_to_a_bound_that_follows_the_crowd)
{
    unsigned few = 0, many = 0;
    for (int losses = 0; losses < 100; losses++) {
        few = window_after_loss(few, 8);
        many = window_after_loss(many, 128);
    }
    REQUIRE_EQ(many, 16 * few);
    REQUIRE(many < 50 * MICROSECOND);
    for (int wins = 0; wins < 20; wins++)
        many = window_after_win(many);
    REQUIRE_EQ(many, 0);
}

TEST(threads_that_start_alike_draw_different_victims)
{
    enum { THREADS = 128 };
    bool is_drawn[THREADS] = {};
    int distinct = 0;
    for (unsigned seed = 1; seed <= THREADS; seed++) {
        unsigned drawn = random_below(&(uint64_t){0}, seed, THREADS);
        REQUIRE(drawn < THREADS);
        distinct += !is_drawn[drawn];
        is_drawn[drawn] = true;
    }
    REQUIRE(distinct > THREADS / 2);
}

TEST(the_usual_spin_follows_the_depth_of_the_tree_of_wake_ups)
{
    REQUIRE_EQ(spin_for_cpus(10, 1), 0);
    REQUIRE_EQ(spin_for_cpus(10, 2), 10);
    REQUIRE_EQ(spin_for_cpus(10, 128), 70);
}

TEST(slow_hooks_start_few_threads_in_vain)
{
    unsigned newcomers = 1;
    for (int64_t waited = 0; (waited += newcomer_patience(newcomers, 1)) < SECOND;)
        newcomers++;
    REQUIRE(newcomers > 1 && newcomers < 10);
}
