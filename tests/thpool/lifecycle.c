/* How pools of thpool.h begin and end, and what they refuse. */
#include "support/support.h"

#include <thpool.h>

#include <limits.h>
#include <signal.h>
#include <stdlib.h>

static threadpool pool;

TEST(bad_arguments_are_refused)
{
    int counts[] = {0, -1, INT_MIN, FILCH_MAX_WORKERS + 1, INT_MAX};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        errno = 0;
        REQUIRE(!thpool_init(counts[i]) && errno == EINVAL);
    }
    pool = thpool_init(1);
    REQUIRE_EQ(thpool_add_work(pool, nullptr, nullptr), -1);
    thpool_destroy(pool);
}

TEST(a_null_pool_is_not_the_default_pool)
{
    int threads = thread_count();
    REQUIRE_EQ(thpool_add_work(nullptr, do_nothing, nullptr), -1);
    REQUIRE_EQ(thpool_num_threads_working(nullptr), 0);
    thpool_pause(nullptr);
    thpool_resume(nullptr);
    thpool_wait(nullptr);
    thpool_destroy(nullptr);
    REQUIRE_EQ(thread_count(), threads);
}

TEST(the_environment_does_not_change_the_thread_count)
{
    gate closed = GATE_CLOSED;
    setenv("FILCH_WORKERS", "nonsense", 1);
    pool = thpool_init(2);
    REQUIRE_OK(thpool_add_work(pool, gate_pass, &closed));
    REQUIRE_OK(thpool_add_work(pool, gate_pass, &closed));
    WAIT_UNTIL(closed.arrived == 2);
    gate_open(&closed);
    thpool_destroy(pool);
}

static atomic_int started, dropped_runs;
static bool finished;

static void outlast_the_pool(void *unused)
{
    (void)unused;
    started++;
    WAIT_UNTIL(filch_cancelled());
    REQUIRE_OK(thpool_add_work(pool, increment, &dropped_runs));
    finished = true;
}

TEST(destroy_finishes_running_jobs_and_drops_queued_ones)
{
    pool = thpool_init(1);
    REQUIRE_OK(thpool_add_work(pool, outlast_the_pool, nullptr));
    for (int i = 0; i < 100; i++)
        REQUIRE_OK(thpool_add_work(pool, increment, &dropped_runs));
    WAIT_UNTIL(started);
    thpool_destroy(pool);
    REQUIRE(finished);
    REQUIRE_EQ(dropped_runs, 0);
    WAIT_UNTIL(list_threads("thpool", nullptr) == 0);
}

static void wait_and_destroy(void *runs)
{
    thpool_wait(pool);
    thpool_destroy(pool);
    REQUIRE_OK(thpool_add_work(pool, increment, runs));
}

TEST(a_job_cannot_hang_or_destroy_its_own_pool)
{
    atomic_int runs = 0;
    pool = thpool_init(2);
    REQUIRE_OK(thpool_add_work(pool, wait_and_destroy, &runs));
    thpool_wait(pool);
    REQUIRE_EQ(runs, 1);
    thpool_destroy(pool);
}

static void exit_with_pools_alive(void *unused)
{
    static gate closed = GATE_CLOSED;
    static threadpool paused;
    (void)unused;
    REQUIRE(!thpool_init(-1));
    paused = thpool_init(2);
    thpool_pause(paused);
    REQUIRE_OK(thpool_add_work(paused, do_nothing, nullptr));
    pool = thpool_init(2);
    REQUIRE_OK(thpool_add_work(pool, gate_pass, &closed));
    WAIT_UNTIL(closed.arrived == 1);

#if ON_UNIX
    struct sigaction action;
    REQUIRE_OK(sigaction(SIGUSR1, nullptr, &action));
    REQUIRE(action.sa_handler == SIG_DFL);
#endif
    exit(0);
}

TEST(exit_works_with_pools_alive_and_nothing_is_printed)
{
    require_child_succeeds(exit_with_pools_alive, nullptr);
}
