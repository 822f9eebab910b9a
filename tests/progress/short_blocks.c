/* Tasks that block often and briefly, without saying so, overlap as if they had said so. */
#include "parallel/every_algorithm.h"

enum { OVERLAP = 12 };

static const int64_t pauses[] = {200 * MICROSECOND, 500 * MICROSECOND, 2 * MILLISECOND};
static crowd asleep;

static bool have_overlapped(void)
{
    return asleep.peak >= OVERLAP;
}

static void sleep_until_overlapped(void *pause)
{
    crowd_enter(&asleep);
    if (!have_overlapped())
        sleep_ns(AS_INT(pause));
    crowd_leave(&asleep);
}

static void sleep_in_tasks(filch_pool *pool, int64_t pause)
{
    submit_many(pool, sleep_until_overlapped, AS_POINTER(pause), 2000);
    settle(pool);
}

TEST_EACH(short_undeclared_sleeps_earn_stand_ins, variant, 2 * COUNT_OF(pauses))
{
    filch_pool *pool = POOL(.parallelism = 2, .fifo = variant % 2);
    WAIT_UNTIL((sleep_in_tasks(pool, pauses[variant / 2]), have_overlapped()));
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST_EACH(short_undeclared_sleeps_in_an_algorithm_earn_stand_ins, variant, 4)
{
    static const algorithm ways[] = {BY_JOINS, BY_LOOP, BY_REDUCE, BY_GRAPH};
    job work = {.by = ways[variant],
                .pool = POOL(.parallelism = 2),
                .count = 2000,
                .step = sleep_until_overlapped,
                .arg = AS_POINTER(500 * MICROSECOND)};
    WAIT_UNTIL((job_complete(&work), have_overlapped()));
    REQUIRE_OK(filch_pool_destroy(work.pool));
}
