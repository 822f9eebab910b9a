/* Higher priorities go first, and none starves. */
#include "support/support.h"

enum { EACH = 200 };

static void submit_at(filch_pool *pool, filch_fn fn, int priority)
{
    REQUIRE_OK(filch_submit_with(pool, fn, AS_POINTER(priority),
                                 &(filch_task_options){.priority = (filch_priority)priority}));
}

static void submit_lowest_first(void *pool)
{
    for (int priority = FILCH_PRIORITY_LOW; priority <= FILCH_PRIORITY_HIGH; priority++)
        for (int i = 0; i < EACH; i++)
            submit_at(pool, journal_note, priority);
}

static int count_in_journal(int priority, int first, int end)
{
    int count = 0;
    for (int i = first; i < end; i++)
        count += journal_at(i) == priority;
    return count;
}

TEST_EACH(higher_priorities_get_most_picks_and_not_all, variant, 4)
{
    gate closed = GATE_CLOSED;
    int spare_worker = variant & 1;
    filch_pool *pool = fixed_pool(1 + (unsigned)spare_worker);
    occupy(pool, &closed, spare_worker);
    REQUIRE_OK(filch_pool_pause(pool));
    if (variant & 2)
        REQUIRE_OK(filch_submit(pool, submit_lowest_first, pool));
    else
        submit_lowest_first(pool);
    REQUIRE_OK(filch_pool_resume(pool));
    WAIT_UNTIL(journal_length() == 3 * EACH);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));

    REQUIRE_GE(count_in_journal(FILCH_PRIORITY_HIGH, 0, EACH), EACH * 3 / 4);
    REQUIRE_LE(count_in_journal(FILCH_PRIORITY_HIGH, 0, EACH), EACH * 7 / 8 + 1);
    REQUIRE_GE(count_in_journal(FILCH_PRIORITY_LOW, 2 * EACH, 3 * EACH), EACH * 2 / 3);
}

static atomic_int stop;
static atomic_int flood_runs;

static void flood(void *priority)
{
    flood_runs++;
    if (!stop)
        submit_at(nullptr, flood, AS_INT(priority));
}

static void end_flood(void *unused)
{
    (void)unused;
    stop = 1;
}

TEST_EACH(no_priority_starves_under_floods_of_all_three, victim, 6)
{
    filch_pool *pool = fixed_pool(1 + (unsigned)victim / 3);
    for (int i = 0; i < 24; i++)
        submit_at(pool, flood, i % 3 - 1);
    WAIT_UNTIL(flood_runs > 1000);
    submit_at(pool, end_flood, victim % 3 - 1);
    WAIT_UNTIL(stop);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void submit_urgent_task(void *pool)
{
    submit_at(pool, journal_note, FILCH_PRIORITY_HIGH);
}

TEST(urgent_task_overtakes_a_backlog_that_is_under_way)
{
    filch_pool *pool = fixed_pool(1);
    REQUIRE_OK(filch_pool_pause(pool));
    submit_many(pool, do_nothing, nullptr, 1003);
    REQUIRE_OK(filch_submit(pool, submit_urgent_task, pool));
    submit_many(pool, journal_note, AS_POINTER(FILCH_PRIORITY_NORMAL), 1000);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_LE(journal_position_of(FILCH_PRIORITY_HIGH), 1);
}
