/* Turns, runs and floods. */
#include "policy/picking.h"
#include "support/test.h"

TEST(each_place_gets_its_promised_share_of_picks)
{
    unsigned turns[TURN_OTHER_WORKER + 1] = {};
    for (unsigned pick = 1; pick <= 256; pick++)
        turns[turn_of_pick(pick)]++;
    REQUIRE_EQ(turns[TURN_LANES], 256 / 64);
    REQUIRE_EQ(turns[TURN_LOW], 256 / 128);
    REQUIRE_EQ(turns[TURN_OWN_OLDEST], 1);
    REQUIRE_EQ(turns[TURN_OTHER_WORKER], 1);
}

TEST(no_turn_is_lost_to_high_priority)
{
    for (unsigned pick = 1; pick <= 256; pick++)
        REQUIRE(!turn_of_pick(pick) || pick_skips_high(pick));
}

static unsigned settled_run(struct run_history *history, int64_t task_time)
{
    int64_t now = history->claimed_at;
    unsigned length = 1, longest = 0;
    for (int run = 0; run < 40; run++) {
        length = next_run_length(history, now += (length ? length : 1) * task_time, 2);
        longest = run >= 20 && length > longest ? length : longest;
    }
    return longest;
}

TEST(runs_are_long_only_while_tasks_are_tiny)
{
    struct run_history history = {};
    REQUIRE_EQ(settled_run(&history, 10), LONGEST_RUN);
    REQUIRE_LE(settled_run(&history, 4 * MICROSECOND), 8);
    REQUIRE_LE(settled_run(&history, MILLISECOND), 1);
}

TEST(flood_is_many_tiny_tasks_from_one_lane)
{
    struct flood_history history = {};
    REQUIRE(!flood_note_turn(&history, PICKS_PER_TURN / 2));
    REQUIRE(flood_note_turn(&history, PICKS_PER_TURN / 2 + PICKS_PER_TURN));
    REQUIRE(!flood_is_close(&history, SECOND));
    REQUIRE(!flood_is_close(&history, SECOND + MILLISECOND));
    REQUIRE(flood_is_close(&history, SECOND + MILLISECOND + MICROSECOND));
}
