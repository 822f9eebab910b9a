/* Sizing a loop's pieces, and judging whom it is worth. */
#include "policy/loops.h"
#include "support/test.h"

enum { KEY = 1, COUNT = 100000 };

static struct loop_plan plan_after(int64_t work, int64_t gap)
{
    struct loop_history history = {};
    struct loop_plan plan = {};
    int64_t now = SECOND;
    for (int i = 0; i < 10; i++, now += work + gap) {
        plan = loop_plan(&history, KEY, COUNT, 0, 2, spin_learnt(SLEEP_COST), now);
        loop_note_end(&history, KEY, (struct loop_outcome){COUNT, COUNT, work, 0, now, now + work});
    }
    return plan;
}

TEST(unknown_loop_wakes_a_helper_and_trusts_nothing)
{
    struct loop_plan plan =
        loop_plan(&(struct loop_history){}, KEY, COUNT, 0, 2, spin_learnt(SLEEP_COST), SECOND);
    REQUIRE(plan.is_shared && !plan.may_defer && !plan.piece);
}

TEST(many_cheap_indices_say_nothing_of_a_few_with_the_same_body)
{
    struct loop_history history = {};
    int64_t now = SECOND, work = 20LL * MICROSECOND;
    loop_note_end(&history, loop_key(KEY, 60),
                  (struct loop_outcome){60, 60, work, 0, now - work, now});
    REQUIRE_EQ(loop_plan(&history, loop_key(KEY, 30), 30, 0, 2, 0, now).work, work / 2);
    struct loop_plan few = loop_plan(&history, loop_key(KEY, 4), 4, 0, 2, 0, now);
    REQUIRE(few.is_shared && !few.may_defer);
}

TEST(short_loop_is_shared_only_in_a_stream)
{
    struct loop_plan dense = plan_after(5LL * MICROSECOND, 20LL * MICROSECOND);
    REQUIRE(dense.is_shared && !dense.may_defer && dense.linger > 20LL * MICROSECOND);
    struct loop_plan sparse = plan_after(5LL * MICROSECOND, 2LL * MILLISECOND);
    REQUIRE(!sparse.is_shared && sparse.may_defer);
    struct loop_plan tiny = plan_after(100, 0);
    REQUIRE(!tiny.is_shared && tiny.may_defer);
}

TEST(long_loop_after_a_long_gap_wakes_helpers_that_do_not_stay)
{
    struct loop_plan plan = plan_after(300LL * MICROSECOND, 16LL * MILLISECOND);
    REQUIRE(plan.is_shared && !plan.may_defer && plan.linger <= LEAST_SPIN);
}

TEST(loop_whose_cost_lay_with_the_helpers_is_not_taken_for_a_quick_one)
{
    struct loop_history history = {};
    loop_note_end(&history, KEY,
                  (struct loop_outcome){COUNT, COUNT / 2, 100, 5LL * MICROSECOND, SECOND,
                                        SECOND + 5LL * MICROSECOND});
    struct loop_plan plan =
        loop_plan(&history, KEY, COUNT, 0, 2, spin_learnt(SLEEP_COST), SECOND + 6LL * MICROSECOND);
    REQUIRE(plan.is_shared && !plan.piece);
}

TEST(run_in_which_the_clock_went_back_teaches_nothing)
{
    struct loop_history history = {};
    loop_note_end(&history, KEY, (struct loop_outcome){COUNT, COUNT, 0, 0, SECOND, SECOND / 2});
    struct loop_plan plan = loop_plan(&history, KEY, COUNT, 0, 2, spin_learnt(SLEEP_COST), SECOND);
    REQUIRE(plan.work == FILCH_FOREVER && !plan.trusted);
}

TEST(only_a_loop_that_ends_before_the_next_look_is_routine)
{
    REQUIRE(plan_after(300LL * MICROSECOND, 16LL * MILLISECOND).is_routine);
    REQUIRE(!plan_after(300LL * MICROSECOND, SECOND).is_routine);
    REQUIRE(!plan_after(2LL * WATCH_INTERVAL, 0).is_routine);
}

TEST(even_loop_begins_with_longer_pieces_the_second_time)
{
    REQUIRE_EQ(plan_after(100LL * MICROSECOND, 0).trusted, 25LL * MICROSECOND);
    REQUIRE_EQ(plan_after(SECOND, 0).trusted, LONGEST_TRUSTED_PIECE);
}

TEST(helpers_linger_for_under_a_millisecond)
{
    for (int64_t gap = 1; gap < SECOND; gap += gap / 8 + 1)
        REQUIRE(plan_after(SECOND, gap).linger < MILLISECOND);
}

/* Returns the number of pieces in one share, and sets the time of the longest. */
static int pieces_of(uint32_t count, int64_t per_call, int64_t per_thousand, int64_t *longest)
{
    struct pace pace = {};
    pace_restart(&pace, 0);
    int pieces = 0;
    for (*longest = 0; count; pieces++) {
        uint32_t piece = piece_within(count, (uint32_t)pace.least, (uint32_t)pace.most);
        int64_t taken = per_call + piece * per_thousand / 1000;
        *longest = taken > *longest ? taken : *longest;
        pace_note_piece(&pace, piece, taken);
        count -= piece;
    }
    return pieces;
}

TEST(pieces_are_few_and_each_is_a_small_part)
{
    int64_t longest;
    REQUIRE_LE(pieces_of(10000, 20, 100, &longest), 7);
    REQUIRE_LE(pieces_of(1000000, 20, 1000, &longest), 200);
    REQUIRE_LE(longest, MILLISECOND / 16);
    REQUIRE_LE(pieces_of(1000000, 5LL * MICROSECOND, 0, &longest), 200);
    REQUIRE_EQ(pieces_of(30, 0, SECOND, &longest), 30);
}

TEST(slow_first_index_overrules_the_memory_of_a_quick_loop)
{
    struct pace pace = {};
    pace_restart(&pace, 5000);
    pace_note_piece(&pace, 1, 30);
    REQUIRE_EQ(pace.most, 5000);
    pace_restart(&pace, 5000);
    pace_note_piece(&pace, 1, 10LL * MICROSECOND);
    REQUIRE_EQ(pace.most, 1);
}
