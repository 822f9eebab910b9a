/* Learning how long to spin. */
#include "policy/spin.h"
#include "support/test.h"

#define LEARNT spin_learnt(SLEEP_COST)

static int64_t budget_after(int64_t gap, int64_t awaited)
{
    struct spin_history history = {};
    for (int i = 0; i < 10; i++)
        spin_note_gap(&history, gap, awaited);
    return spin_budget(&history, LEARNT);
}

TEST(spin_covers_a_gap_that_pays_and_no_other)
{
    REQUIRE(budget_after(2LL * MICROSECOND, 0) > 2LL * MICROSECOND);
    REQUIRE(budget_after(200LL * MICROSECOND, 50LL * MICROSECOND) > 200LL * MICROSECOND);
    REQUIRE_EQ(budget_after(200LL * MICROSECOND, 0), LEAST_SPIN);
    REQUIRE_EQ(budget_after(200LL * MICROSECOND, 5LL * MICROSECOND), LEAST_SPIN);
    REQUIRE_EQ(budget_after(2LL * MILLISECOND, SECOND), LEAST_SPIN);
}

TEST(learnt_spin_is_under_a_millisecond)
{
    for (int64_t gap = 1; gap < 100LL * SECOND; gap += gap / 16 + 1)
        REQUIRE(budget_after(gap, FILCH_FOREVER) < MILLISECOND);
}

TEST(chosen_time_is_kept_whatever_the_gaps)
{
    struct spin_history history = {};
    for (int64_t gap = 1; gap < SECOND; gap *= 3) {
        spin_note_gap(&history, gap, gap);
        REQUIRE_EQ(spin_budget(&history, 200LL * MICROSECOND), 200LL * MICROSECOND);
        REQUIRE_EQ(spin_budget(&history, 0), 0);
    }
}

TEST(neither_a_pause_nor_many_short_gaps_spoil_what_was_learnt)
{
    struct spin_history history = {};
    spin_note_gap(&history, 30LL * MICROSECOND, WAKE_DELAY);
    spin_note_gap(&history, 16LL * MILLISECOND, WAKE_DELAY);
    for (int i = 0; i < 100; i++)
        spin_note_gap(&history, 100, WAKE_DELAY);
    REQUIRE(spin_budget(&history, LEARNT) > 30LL * MICROSECOND);
    for (int i = 0; i < GAPS_REMEMBERED; i++)
        spin_note_gap(&history, 16LL * MILLISECOND, WAKE_DELAY);
    REQUIRE_EQ(spin_budget(&history, LEARNT), LEAST_SPIN);
}

/* A worker that is woken for each piece of work, and takes 40 us to get there. */
static int64_t workers_budget(int64_t gap, bool is_awaited, uint64_t tasks)
{
    struct idle_history history = {};
    int64_t now = SECOND, budget = 0;
    for (int i = 0; i < 10; i++) {
        budget = idle_note_search(&history, LEARNT, is_awaited, tasks, now);
        idle_note_wake(&history, now += gap);
        idle_note_work(&history, now += 40LL * MICROSECOND);
    }
    return budget;
}

TEST(worker_spins_for_waiters_and_bursts_but_not_for_a_light_stream)
{
    REQUIRE(workers_budget(200LL * MICROSECOND, true, 1) > 200LL * MICROSECOND);
    REQUIRE(workers_budget(200LL * MICROSECOND, false, 16) > 200LL * MICROSECOND);
    REQUIRE_EQ(workers_budget(200LL * MICROSECOND, false, 1), LEAST_SPIN);
}

TEST(worker_under_load_spins_between_tasks_that_nobody_waits_for)
{
    struct idle_history history = {};
    int64_t now = SECOND, budget = 0;
    for (int i = 0; i < 200; i++, now += 40LL * MICROSECOND) {
        budget = idle_note_search(&history, LEARNT, false, 1, now);
        idle_note_work(&history, now += 50LL * MICROSECOND);
    }
    REQUIRE(budget > 50LL * MICROSECOND);
}

TEST(time_to_wake_does_not_make_a_short_gap_look_long)
{
    REQUIRE(workers_budget(5LL * MICROSECOND, false, 1) > 5LL * MICROSECOND);
}

TEST(lingering_counts_towards_the_spin)
{
    struct idle_history history = {.lingered = 150LL * MICROSECOND};
    REQUIRE_EQ(idle_note_search(&history, 200LL * MICROSECOND, false, 0, SECOND),
               50LL * MICROSECOND);
}
