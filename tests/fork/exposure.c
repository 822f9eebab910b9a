/* Forks get taken though their owner never calls filch again, and each runs exactly once. */
#include "shared_tasks.h"
#include "support/support.h"

enum { FORKS = 8 };

static atomic_int runs;
static atomic_int all_are_forked;

static void hold_thief(void *is_held)
{
    *(atomic_int *)is_held = 1;
    SPIN_UNTIL(all_are_forked);
}

/* The only thief is kept busy meanwhile, so that nobody asks for the forks as they are made. */
FILCH_TASK(void, fork_then_fall_silent, (bool, asleep))
{
    atomic_int thief_is_held = 0;
    runs = all_are_forked = 0;
    FILCH_FORK(apply, hold_thief, &thief_is_held);
    SPIN_UNTIL(thief_is_held);
    for (int i = 0; i < FORKS; i++)
        FILCH_FORK(apply, increment, &runs);
    all_are_forked = 1;
    if (asleep)
        WAIT_UNTIL(runs == FORKS);
    else
        SPIN_UNTIL(runs == FORKS);
    for (int i = 0; i <= FORKS; i++)
        FILCH_JOIN(apply);
}

static void fall_silent_repeatedly(void *asleep)
{
    for (int round = 0; round < 30; round++) {
        FILCH_RUN(nullptr, fork_then_fall_silent, asleep != nullptr);
        REQUIRE_EQ(runs, FORKS);
    }
}

TEST_EACH(forks_behind_a_long_leaf_are_all_taken, variant, 8)
{
    filch_pool *pool = POOL(.parallelism = 2, .max_workers = 2, .spin_ns = -(variant & 1));
    if (variant & 2)
        run_on_worker(pool, fall_silent_repeatedly, AS_POINTER(variant & 4));
    else
        filch_run(pool, fall_silent_repeatedly, AS_POINTER(variant & 4));
    REQUIRE_GE(stats_of(pool).steals, 30 * FORKS);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void meet_the_other_half_repeatedly(void *unused)
{
    (void)unused;
    REPEAT_FOR (SECOND / 4, round) {
        meeting both = {.expected = 2};
        filch_join(meet, &both, meet, &both);
        compute_ns(round % 100 * 100L);
    }
}

TEST_EACH(fork_made_just_as_the_thief_parks_is_taken, spins, 2)
{
    filch_pool *pool = POOL(.parallelism = 2, .max_workers = 2, .spin_ns = spins ? 2000 : -1);
    run_on_worker(pool, meet_the_other_half_repeatedly, nullptr);
    REQUIRE_GE(stats_of(pool).steals, 1);
    REQUIRE_OK(filch_pool_destroy(pool));
}

FILCH_TASK(void, fork_for_everyone, (meeting *, everyone))
{
    for (int i = 1; i < everyone->expected; i++)
        FILCH_FORK(apply, meet, everyone);
    meet(everyone);
    for (int i = 1; i < everyone->expected; i++)
        FILCH_JOIN(apply);
}

TEST(forks_reach_every_worker)
{
    filch_pool *pool = POOL(.parallelism = 6, .max_workers = 6);
    for (int round = 0; round < 50; round++) {
        meeting everyone = {.expected = 6};
        FILCH_RUN(pool, fork_for_everyone, &everyone);
        REQUIRE_EQ(everyone.arrived, 6);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void mark_after_a_moment(void *entry)
{
    compute_ns(MICROSECOND);
    ledger_mark(entry);
}

/* The silences last about as long as a thief's patience, so that joins race with forced exposure.
 */
FILCH_TASK(void, fork_and_join_around_silences, (int, round))
{
    int ledger[FORKS] = {};
    int count = 1 + round % FORKS;
    for (int i = 0; i < count; i++)
        FILCH_FORK(apply, round & 8 ? mark_after_a_moment : ledger_mark, &ledger[i]);
    compute_ns(round % 3 ? round % 37 * 50 : round % 601 * 100);
    for (int i = count; i-- > 0;) {
        FILCH_JOIN(apply);
        REQUIRE_EQ(ledger[i], 1);
    }
    for (int i = 0; i < count; i++)
        REQUIRE_EQ(ledger[i], 1);
}

static void race_with_thieves(void *pool)
{
    REPEAT_FOR (SECOND / 3, round)
        FILCH_RUN(pool, fork_and_join_around_silences, round);
}

TEST_EACH(fork_runs_once_when_join_and_theft_race, extra_thieves, 3)
{
    filch_pool *pool = fixed_pool(2 + (unsigned)extra_thieves);
    run_on_worker(pool, race_with_thieves, pool);
    REQUIRE_OK(filch_pool_destroy(pool));
}

FILCH_TASK(int, mark_tree, (int *, ledger), (int, leaves))
{
    if (leaves == 1) {
        ledger_mark(ledger);
        return 1;
    }
    FILCH_FORK(mark_tree, ledger, leaves / 2);
    int marked = FILCH_CALL(mark_tree, ledger + leaves / 2, leaves - leaves / 2);
    return FILCH_JOIN(mark_tree) + marked;
}

static void mark_trees(void *pool)
{
    REPEAT_FOR (SECOND / 3, round) {
        int leaves = 16 << round % 10;
        int *ledger = ledger_open(leaves);
        REQUIRE_EQ(FILCH_RUN(pool, mark_tree, ledger, leaves), leaves);
        ledger_close(ledger, leaves);
    }
}

/* A thief with no patience forces a stack whose owner is forking and joining at full speed. */
TEST_EACH(fork_runs_once_when_its_busy_owner_is_forced, spins, 2)
{
    filch_pool *pool = POOL(.parallelism = 2, .max_workers = 2, .spin_ns = spins ? 100 : -1);
    run_on_worker(pool, mark_trees, pool);
    REQUIRE_OK(filch_pool_destroy(pool));
}
