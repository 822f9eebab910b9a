/* A submission that races with a shutdown is refused, or accounted for before that returns. */
#include "support/support.h"

enum { SUBMITTERS = 2 };

static filch_pool *pool;
static tally counts;
static atomic_int accepted;
static int (*submit)(void);

static void run_and_finish(void *arg)
{
    tally_run(arg);
    tally_done(arg, 0);
}

static int submit_plain(void)
{
    return filch_submit(pool, run_and_finish, &counts);
}

static int submit_with_done(void)
{
    return SUBMIT_TALLIED(pool, &counts, .delay_ns = 0);
}

static int submit_urgent(void)
{
    return SUBMIT_TALLIED(pool, &counts, .priority = FILCH_PRIORITY_HIGH);
}

static int submit_delayed(void)
{
    return SUBMIT_TALLIED(pool, &counts, .delay_ns = 10 * MICROSECOND);
}

static const struct {
    int (*submit)(void);
    filch_shutdown_mode mode;
    filch_config config;
} races[] = {
    {submit_plain, FILCH_DRAIN, {.parallelism = 2}},
    {submit_plain, FILCH_DRAIN, {.max_workers = 1}},
    {submit_plain, FILCH_DRAIN, {.parallelism = 2, .queue_limit = 2}},
    {submit_urgent, FILCH_DRAIN, {.parallelism = 2}},
    {submit_delayed, FILCH_DRAIN, {.parallelism = 2}},
    {submit_with_done, FILCH_DISCARD, {.parallelism = 2}},
    {submit_with_done, FILCH_DISCARD, {.max_workers = 1, .queue_limit = 2}},
    {submit_delayed, FILCH_DISCARD, {.parallelism = 2}},
};

static void *submit_until_refused(void *unused)
{
    int status;
    int mine = 0;
    while ((status = submit()) == 0)
        if (++mine % 256 == 0)
            sched_yield();
    REQUIRE_EQ(status, -ESHUTDOWN);
    accepted += mine;
    return unused;
}

TEST_EACH(racing_submission_is_refused_or_accounted_for, i, COUNT_OF(races))
{
    submit = races[i].submit;
    REPEAT_FOR (SECOND / 5, round) {
        pthread_t submitters[SUBMITTERS];
        pool = make_pool(&races[i].config);
        for (int s = 0; s < SUBMITTERS; s++)
            submitters[s] = spawn_thread(submit_until_refused, nullptr);
        sleep_ns(round % 20 * MICROSECOND);
        REQUIRE_OK(filch_pool_shutdown(pool, races[i].mode, FILCH_FOREVER));
        int ended = counts.finished + counts.cancelled;
        for (int s = 0; s < SUBMITTERS; s++)
            join_thread(submitters[s]);
        REQUIRE_OK(filch_pool_destroy(pool));
        REQUIRE_EQ(ended, accepted);
        REQUIRE_TALLY(counts, counts.runs, accepted - counts.runs);
        REQUIRE(races[i].mode == FILCH_DISCARD || counts.cancelled == 0);
    }
}

static void *shut_down(void *mode)
{
    REQUIRE_OK(filch_pool_shutdown(pool, (filch_shutdown_mode)AS_INT(mode), FILCH_FOREVER));
    REQUIRE_EQ(counts.finished + counts.cancelled, accepted);
    return nullptr;
}

static void *pause_until_refused(void *unused)
{
    while (filch_pool_pause(pool) == 0)
        sched_yield();
    return unused;
}

TEST(shutdowns_may_race_with_each_other_and_with_a_pause)
{
    for (int round = 0; round < 50; round++) {
        pool = POOL(.parallelism = 2);
        pthread_t pauser = spawn_thread(pause_until_refused, nullptr);
        for (int i = 0; i < 200; i++)
            accepted += submit_with_done() == 0;
        pthread_t drainer = spawn_thread(shut_down, AS_POINTER(FILCH_DRAIN));
        shut_down(AS_POINTER(round % 2 ? FILCH_DISCARD : FILCH_DRAIN));
        join_thread(drainer);
        join_thread(pauser);
        REQUIRE_OK(filch_pool_destroy(pool));
    }
    REQUIRE_EQ(accepted, 50 * 200);
}

static void publish_run(void *runs)
{
    ++*(atomic_int *)runs;
}

static void *submit_one(void *runs)
{
    REQUIRE_OK(filch_submit(pool, publish_run, runs));
    return nullptr;
}

/* The submitter may still be inside its call, waking a worker, when the task has already run. */
TEST(pool_may_be_destroyed_as_soon_as_the_last_task_has_run)
{
    REPEAT_FOR (SECOND / 4, round) {
        atomic_int runs = 0;
        pool = POOL(.min_workers = (unsigned)round % 2);
        pthread_t submitter = spawn_thread(submit_one, &runs);
        SPIN_UNTIL(runs);
        REQUIRE_OK(filch_pool_destroy(pool));
        join_thread(submitter);
    }
}
