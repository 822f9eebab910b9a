/* What the monitor makes of threads that compute, sleep and queue for locks. */
#include "policy/monitor.h"
#include "support/test.h"

static int64_t now = SECOND;
static struct blocking_history history;
static struct findings findings;
static struct observation seen;

/* One poll, in which the thread has used that much more CPU. True if it loses its permit. */
static bool poll_after(int64_t interval, int64_t cpu_used, enum sighting sighting)
{
    now += interval;
    observe_cpu_time(&seen, seen.cpu_time + cpu_used, now);
    seen.sighting = sighting;
    findings = (struct findings){.holders = 1, .some_want_cpu = findings.some_want_cpu};
    return judge_thread(&history, &findings, &seen, now);
}

/* How long a thread that has just stopped keeps its permit. */
static int64_t time_until_revoked(enum sighting sighting)
{
    enum { STEP = 10 * MICROSECOND };
    poll_after(STEP, STEP, SEEN_COMPUTING);
    int64_t stopped_at = now;
    while (!poll_after(STEP, 0, sighting) && now - stopped_at < SECOND)
        continue;
    return now - stopped_at;
}

TEST(sleeper_keeps_its_permit_until_the_block_is_long)
{
    int64_t kept = time_until_revoked(SEEN_ASLEEP);
    REQUIRE_GE(kept, 200 * MICROSECOND);
    REQUIRE_LE(kept, 500 * MICROSECOND);
}

TEST(polls_stay_quick_until_a_stand_in_could_be_seen_to_block_too)
{
    REQUIRE(!stand_ins_are_new(&history, now));
    time_until_revoked(SEEN_ASLEEP);
    REQUIRE(stand_ins_are_new(&history, now + SHORTEST_POLL + LONG_BLOCK));
    REQUIRE(!stand_ins_are_new(&history, now + LONGEST_POLL));
}

TEST(thread_that_only_lacks_a_cpu_keeps_its_permit)
{
    REQUIRE_GE(time_until_revoked(SEEN_RUNNABLE), SECOND);
}

TEST(without_the_kernels_word_the_monitor_waits_much_longer)
{
    int64_t kept = time_until_revoked(SEEN_RESTING);
    REQUIRE_GE(kept, 10 * MILLISECOND);
    REQUIRE_LE(kept, 30 * MILLISECOND);
}

TEST(sleep_on_a_lock_is_excused_while_its_holder_may_lack_a_cpu)
{
    findings.some_want_cpu = true;
    REQUIRE_GE(time_until_revoked(SEEN_ON_LOCK), 10 * MILLISECOND);
}

static void see_two_short_blocks(void)
{
    REQUIRE(!poll_after(150 * MICROSECOND, MICROSECOND, SEEN_ASLEEP));
    REQUIRE(!blocks_are_short(&history, now));
    REQUIRE(!poll_after(150 * MICROSECOND, MICROSECOND, SEEN_ASLEEP));
    REQUIRE(blocks_are_short(&history, now));
}

/* Polls a pool of four CPUs whose permit holders are blocked and compute for those shares of
 * the time. For the rest they wait for a CPU. */
static unsigned settled_bonus(unsigned blocked_in_8, unsigned computing_in_8)
{
    for (int poll = 0; poll < 100; poll++) {
        unsigned holders = 4 + history.bonus;
        struct findings sample = {.holders = holders,
                                  .cpu_percent = 100 * holders * computing_in_8 / 8,
                                  .blocked = blocked_in_8,
                                  .running = 8 - blocked_in_8};
        history.is_coasting = false; /* work waits */
        update_bonus(&history, &sample, 4, true, now);
    }
    return history.bonus;
}

TEST(bonus_for_short_blocks_just_fills_the_cpus)
{
    see_two_short_blocks();
    REQUIRE_EQ(settled_bonus(4, 4), 4);
    REQUIRE_EQ(settled_bonus(6, 2), 12);
    REQUIRE_EQ(settled_bonus(0, 8), 0);
}

TEST(time_spent_waiting_for_a_cpu_neither_earns_a_bonus_nor_costs_one)
{
    see_two_short_blocks();
    REQUIRE_EQ(settled_bonus(4, 1), 16);
    REQUIRE_EQ(settled_bonus(0, 1), 0);
}

TEST(children_that_compute_fill_the_cpus_too)
{
    see_two_short_blocks();
    for (int poll = 0; poll < 100; poll++) {
        struct findings sample = {
            .holders = 4 + history.bonus, .blocked = 1, .running = 7, .running_children = 7};
        update_bonus(&history, &sample, 4, true, now);
    }
    REQUIRE_LE(history.bonus, 1);
}

TEST(bonus_needs_short_blocks_and_lapses_without_them)
{
    REQUIRE_EQ(settled_bonus(4, 4), 0);
    see_two_short_blocks();
    REQUIRE_GE(settled_bonus(4, 4), 1);
    now += SECOND;
    REQUIRE_EQ(settled_bonus(4, 4), 0);
}

/* Polls for a second in which no work waits. Returns how many questions the kernel got. */
static unsigned poll_at_ease(bool are_blocked, int64_t cpu_percent)
{
    unsigned questions = 0;
    for (int64_t end = now + SECOND; now < end; now += LONGEST_POLL) {
        unsigned asked = sample_size(&history, now);
        struct findings sample = {.holders = 8,
                                  .cpu_percent = cpu_percent,
                                  .blocked = are_blocked ? asked : 0,
                                  .running = are_blocked ? 0 : asked};
        update_bonus(&history, &sample, 4, false, now);
        questions += asked;
    }
    return questions;
}

TEST(bonus_that_suffices_is_kept_with_few_questions_until_blocking_ends)
{
    see_two_short_blocks();
    unsigned bonus = settled_bonus(6, 2);
    REQUIRE_LE(poll_at_ease(true, 20), 50);
    REQUIRE_EQ(history.bonus, bonus);
    poll_at_ease(false, 20);
    REQUIRE_EQ(history.bonus, 0);
}

TEST(monitor_does_not_coast_while_the_cpus_are_full)
{
    see_two_short_blocks();
    settled_bonus(7, 1);
    update_bonus(&history, &(struct findings){.holders = 8, .cpu_percent = 400}, 4, false, now);
    REQUIRE_EQ(sample_size(&history, now), SAMPLE_SIZE);
}

TEST(polls_slow_down_while_nothing_blocks_and_cost_a_small_share)
{
    int64_t interval = SHORTEST_POLL;
    for (int poll = 0; poll < 10; poll++)
        interval = next_poll_interval(interval, MICROSECOND, false, false);
    REQUIRE_EQ(interval, LONGEST_POLL);
    REQUIRE_EQ(next_poll_interval(interval, MICROSECOND, true, false), SHORTEST_POLL);
    REQUIRE_GE(next_poll_interval(interval, 100 * MICROSECOND, true, false), 500 * MICROSECOND);
}

TEST(standstill_starts_again_with_each_sign_of_progress)
{
    struct standstill standstill = {};
    REQUIRE_EQ(standstill_note(&standstill, true, 7, 100, 1000), 1100);
    REQUIRE_EQ(standstill_note(&standstill, true, 7, 100, 1050), 1100);
    REQUIRE_EQ(standstill_note(&standstill, true, 8, 100, 1090), 1190);
    REQUIRE_EQ(standstill_note(&standstill, false, 8, 100, 1100), FILCH_FOREVER);
    REQUIRE_EQ(standstill_note(&standstill, true, 8, 100, 1200), 1300);
}
