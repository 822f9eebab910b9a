/* fork(): the child cannot use the parent's pools, and can use its own. */
#include "support/support.h"

/* ThreadSanitizer cannot start threads in the child of a process that has some. */
enum { CHILD_MAY_START_THREADS = !UNDER_TSAN };

static filch_pool *pool;
static tally counts;

static int forks_seen;

static void count_fork(void)
{
    forks_seen++;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(nullptr, nullptr, count_fork);
}

static void require_forks_seen(void *expected)
{
    REQUIRE_EQ(forks_seen, AS_INT(expected));
}

TEST(fork_handlers_see_only_the_forks_that_a_test_makes)
{
    require_forks_seen(AS_POINTER(0));
    require_child_succeeds(require_forks_seen, AS_POINTER(1));
}

static void use_new_pools(void)
{
    if (!CHILD_MAY_START_THREADS)
        return;
    atomic_int runs = 0;
    meeting both = {.expected = 2};
    filch_pool *fresh = POOL(.parallelism = 2);
    submit_many(fresh, increment, &runs, 10000);
    submit_many(fresh, meet, &both, 2);
    REQUIRE_EQ(fib_by_joins(fresh, 15), 610);
    REQUIRE_OK(filch_pool_destroy(fresh));
    run_on_worker(nullptr, increment, &runs);
    REQUIRE_EQ(runs, 10001);
}

static void find_the_pool_refusing(void *unused)
{
    int runs_at_fork = counts.runs;
    int cancellations_at_fork = counts.cancelled;
    REQUIRE_EQ(filch_submit(pool, tally_run, &counts), -ESHUTDOWN);
    REQUIRE_EQ(SUBMIT_TALLIED(pool, &counts, .delay_ns = 1), -ESHUTDOWN);
    REQUIRE_EQ(filch_pool_wait(pool, FILCH_FOREVER), -ESHUTDOWN);
    REQUIRE_EQ(filch_pool_resume(pool), -ESHUTDOWN);
    REQUIRE_EQ(filch_pool_resize(pool, 1, 2), -ESHUTDOWN);
    REQUIRE_EQ(filch_pool_shutdown(pool, FILCH_DISCARD, FILCH_FOREVER), -ESHUTDOWN);
    REQUIRE_EQ(fib_by_joins(pool, 15), 610);
    REQUIRE_OK(filch_pool_destroy(pool));
    use_new_pools();
    REQUIRE_EQ(counts.runs, runs_at_fork);
    REQUIRE_EQ(counts.cancelled, cancellations_at_fork);
    (void)unused;
}

TEST(child_of_an_idle_pool_is_refused_and_starts_afresh)
{
    pool = POOL(.min_workers = 2);
    run_on_worker(pool, do_nothing, nullptr);
    run_on_worker(nullptr, do_nothing, nullptr);
    WAIT_UNTIL(stats_of(pool).workers_parked == stats_of(pool).workers_alive);
    require_child_succeeds(find_the_pool_refusing, nullptr);
    run_on_worker(pool, tally_run, &counts);
    REQUIRE_EQ(counts.runs, 1);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static filch_group *group;
static filch_future *future;
static filch_timer *timer;

static void find_the_handles_refusing(void *unused)
{
    REQUIRE_EQ(filch_group_submit(group, tally_run, &counts), -ESHUTDOWN);
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), -ESHUTDOWN);
    REQUIRE_EQ(filch_future_get(future, nullptr, FILCH_FOREVER), -ESHUTDOWN);
    REQUIRE_EQ(filch_timer_wait(timer, FILCH_FOREVER), -ESHUTDOWN);
    filch_group_destroy(group);
    filch_future_release(future);
    filch_timer_release(timer);
    find_the_pool_refusing(unused);
}

TEST(parents_queued_tasks_never_run_in_the_child)
{
    filch_task_options options = {.done = tally_done};
    pool = POOL(0);
    REQUIRE_OK(filch_pool_pause(pool));
    REQUIRE_OK(filch_group_create(pool, &group));
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group));
    REQUIRE_OK(filch_async_with(pool, &future, tally_run_async, &counts, &options));
    REQUIRE_OK(filch_timer_start_with(pool, &timer, tally_run, &counts, 1, 0, &options));
    await_silence("filch");
    require_child_succeeds(find_the_handles_refusing, nullptr);

    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_TALLY(counts, 3, 0);
    filch_group_destroy(group);
    filch_future_release(future);
    filch_timer_release(timer);
}

/* A sanitizer's own locks are not safe against fork() while other threads run. */
#if !UNDER_SANITIZER
static atomic_int stop;

static void fork_and_submit(void *unused)
{
    REQUIRE_EQ(fib_by_joins(nullptr, 12), 144);
    (void)unused;
    submit_many(nullptr, tally_run, &counts, 1000);
}

static void *keep_pools_busy(void *unused)
{
    int rounds = 0;
    for (; !stop; rounds++) {
        REQUIRE_OK(filch_timer_start(pool, nullptr, fork_and_submit, unused, 1, 0));
        run_on_worker(pool, fork_and_submit, unused);
        filch_pool *brief = POOL(0);
        REQUIRE_OK(filch_submit(brief, do_nothing, nullptr));
        REQUIRE_OK(filch_pool_destroy(brief));
    }
    return AS_POINTER(rounds);
}

TEST(forking_beside_busy_pools_harms_neither_side)
{
    pool = POOL(.parallelism = 2, .idle_timeout_ms = 1);
    pthread_t feeder = spawn_thread(keep_pools_busy, nullptr);
    for (int i = 0; i < 40; i++)
        require_child_succeeds(find_the_pool_refusing, nullptr);
    stop = 1;
    int rounds = AS_INT(join_thread(feeder));
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(counts.runs, 2000 * rounds);
}

static void go_on_inside_the_task(void *unused)
{
    REQUIRE_EQ(filch_submit(pool, tally_run, &counts), -ESHUTDOWN);
    REQUIRE_EQ(fib_by_joins(pool, 15), 610);
    filch_blocking_begin();
    filch_blocking_end();
    use_new_pools();
    (void)unused;
}

static void fork_from_a_task(void *unused)
{
    REQUIRE_EQ(fib_by_joins(nullptr, 10), 55);
    require_child_succeeds(go_on_inside_the_task, unused);
}

TEST(task_may_fork_a_child_that_uses_new_pools)
{
    pool = POOL(.parallelism = 2);
    run_on_worker(pool, fork_from_a_task, nullptr);
    filch_run(pool, fork_from_a_task, nullptr);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void beget(void *generations)
{
    use_new_pools();
    if (AS_INT(generations) > 0)
        require_child_succeeds(beget, AS_POINTER(AS_INT(generations) - 1));
}

TEST(each_generation_gets_its_own_default_pool)
{
    beget(AS_POINTER(3));
}
#endif
