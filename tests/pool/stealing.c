/* No work is stranded behind a thread that never calls filch again. */
#include "support/support.h"

static void increment_visibly(void *counter)
{
    ++*(atomic_int *)counter;
}

static void submit_child_and_spin(void *unused)
{
    (void)unused;
    atomic_int ran = 0;
    REQUIRE_OK(filch_submit(nullptr, increment_visibly, &ran));
    SPIN_UNTIL(ran);
}

TEST_EACH(child_of_a_spinning_task_is_taken, parks_at_once, 2)
{
    filch_pool *pool = POOL(.parallelism = 2, .max_workers = 2, .spin_ns = -parks_at_once);
    for (int round = 0; round < 200; round++)
        run_on_worker(pool, submit_child_and_spin, nullptr);
    REQUIRE_EQ(stats_of(pool).tasks_run, 400);
    REQUIRE_GE(stats_of(pool).steals, 200);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void submit_others_and_meet(void *place)
{
    submit_many(nullptr, meet, place, ((meeting *)place)->expected - 1);
    meet(place);
}

TEST_EACH(burst_reaches_every_worker, from_inside, 2)
{
    filch_pool *pool = POOL(.parallelism = 6, .max_workers = 6);
    for (int round = 0; round < 50; round++) {
        meeting everyone = {.expected = 6};
        if (from_inside)
            REQUIRE_OK(filch_submit(pool, submit_others_and_meet, &everyone));
        else
            submit_many(pool, meet, &everyone, 6);
        settle(pool);
        REQUIRE_EQ(everyone.arrived, 6);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void spin_until_thousand(void *runs)
{
    SPIN_UNTIL(*(atomic_int *)runs == 1000);
}

TEST(tiny_tasks_behind_a_long_one_are_taken)
{
    filch_pool *pool = fixed_pool(2);
    for (int round = 0; round < 50; round++) {
        atomic_int runs = 0;
        REQUIRE_OK(filch_pool_pause(pool));
        submit_many(pool, increment, &runs, 500 + round);
        REQUIRE_OK(filch_submit(pool, spin_until_thousand, &runs));
        submit_many(pool, increment, &runs, 500 - round);
        REQUIRE_OK(filch_pool_resume(pool));
        settle(pool);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

typedef struct {
    int *ledger;
    int count;
} burst;

static void submit_burst(void *arg)
{
    burst *self = arg;
    for (int i = 0; i < self->count; i++)
        REQUIRE_OK(filch_submit(nullptr, ledger_mark, self->ledger + i));
}

TEST(deque_grows_and_shrinks_while_thieves_steal)
{
    filch_pool *pool = fixed_pool(4);
    for (int round = 0; round < SCALED(300); round++) {
        burst tasks = {.count = 1 << (round % 16)};
        tasks.ledger = ledger_open(tasks.count);
        run_on_worker(pool, submit_burst, &tasks);
        ledger_close(tasks.ledger, tasks.count);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

enum { LINKS = 20000 };
static int *chain;

/* The pause before the submission makes each steal worth its while, so that thieves keep coming.
 * The one after it leaves the task within their reach for a varying moment. */
static void submit_next_link(void *entry)
{
    int *link = entry;
    compute_ns(1200);
    ledger_mark(link);
    if (link + 1 < chain + LINKS)
        REQUIRE_OK(filch_submit(nullptr, submit_next_link, link + 1));
    compute_ns((link - chain) % 64 * 25);
}

TEST_EACH(owner_and_thieves_never_both_get_the_last_task, extra_thieves, 2)
{
    filch_pool *pool = fixed_pool(2 + (unsigned)extra_thieves);
    REPEAT_FOR (SECOND / 4, round) {
        chain = ledger_open(LINKS);
        run_on_worker(pool, submit_next_link, chain);
        ledger_close(chain, LINKS);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
}

static uint64_t steal_attempts_of_small_job(unsigned workers)
{
    filch_pool *pool = fixed_pool(workers);
    for (int round = 0; round < 20; round++) {
        burst tasks = {ledger_open(16), 16};
        run_on_worker(pool, submit_burst, &tasks);
        ledger_close(tasks.ledger, tasks.count);
    }
    filch_stats stats = stats_of(pool);
    REQUIRE_OK(filch_pool_destroy(pool));
    return (stats.steals + stats.failed_steals) / 20;
}

TEST(steal_attempts_grow_at_most_linearly_with_the_workers)
{
    for (unsigned workers = 4; workers <= 64; workers *= 4)
        REQUIRE_LE(steal_attempts_of_small_job(workers), 16 * workers);
}
