/* Holding back and napping after steals that do not pay. */
#include "policy/stealing.h"
#include "support/test.h"

TEST(steal_pays_if_the_work_outlasts_it_severalfold)
{
    REQUIRE(period_was_profitable(10 * MICROSECOND, MICROSECOND));
    REQUIRE(!period_was_profitable(10 * MICROSECOND, 8 * MICROSECOND));
    REQUIRE(!period_was_profitable(100, 1));
}

static void lose_until_nap(struct steal_history *history)
{
    for (int64_t patience = -1; !steal_calls_for_nap(history); steal_note_loss(history)) {
        REQUIRE(steal_patience(history) > patience);
        patience = steal_patience(history);
    }
}

TEST(naps_grow_but_stay_under_half_a_millisecond)
{
    struct steal_history history = {};
    int64_t last = 0;
    for (int nap = 0; nap < 20; nap++) {
        lose_until_nap(&history);
        int64_t length = steal_note_nap(&history);
        REQUIRE(!steal_calls_for_nap(&history));
        REQUIRE_GE(length, last);
        REQUIRE_LE(last = length, 500 * MICROSECOND);
    }
    REQUIRE(last > SHORTEST_NAP);
}

TEST(one_profit_ends_all_holding_back)
{
    struct steal_history history = {};
    lose_until_nap(&history);
    steal_note_profit(&history);
    REQUIRE_EQ(steal_patience(&history), 0);
    REQUIRE(!steal_calls_for_nap(&history));
}

TEST(thief_leaves_the_owner_half)
{
    REQUIRE_EQ(steal_batch(1), 1);
    REQUIRE_EQ(steal_batch(10), 5);
    REQUIRE_EQ(steal_batch(1000000), MOST_STOLEN);
}
