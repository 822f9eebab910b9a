/* The pool grows for blocked tasks, up to its maximum, and not for busy ones. */
#include "support/support.h"

static void wait_at_barrier(void *barrier)
{
    pthread_barrier_wait(barrier);
}

TEST(pool_grows_until_the_barrier_opens)
{
    pthread_barrier_t barrier;
    REQUIRE_OK(pthread_barrier_init(&barrier, nullptr, 8));
    filch_pool *pool = POOL(.min_workers = 1, .parallelism = 1, .max_workers = 8);
    submit_many(pool, wait_at_barrier, &barrier, 8);
    settle(pool);
    REQUIRE_EQ(stats_of(pool).workers_alive, 8);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static crowd running;

static void compute_for(void *nanoseconds)
{
    crowd_enter(&running);
    compute_ns(AS_INT(nanoseconds));
    crowd_leave(&running);
}

/* On one CPU most of the workers are descheduled at any moment. */
TEST_EACH(long_computations_do_not_grow_the_pool, on_one_cpu, 2)
{
    if (on_one_cpu)
        confine_to_cpus(1);
    filch_pool *pool = POOL(.parallelism = 4, .max_workers = 64);
    submit_many(pool, compute_for, AS_POINTER(30 * MILLISECOND), 24);
    settle(pool);
#ifndef PLAIN_POSIX /* it cannot tell a thread that waits long for a CPU from a blocked one */
    REQUIRE_LE(stats_of(pool).threads_started, 4 + 1);
#endif
    REQUIRE_OK(filch_pool_destroy(pool));
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int64_t longest_hold;

static void take_lock_briefly(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    int64_t began = now_ns();
    compute_ns(200);
    int64_t held = now_ns() - began;
    longest_hold = held > longest_hold ? held : longest_hold;
    pthread_mutex_unlock(&lock);
    compute_ns(5 * MICROSECOND);
}

/* A holder that loses its CPU does block the others for a while, hence the margin. */
TEST(briefly_contended_mutex_does_not_balloon_the_pool)
{
    filch_pool *pool = POOL(.parallelism = 2, .max_workers = 256);
    REQUIRE_OK(filch_pool_pause(pool));
    submit_many(pool, take_lock_briefly, nullptr, 40000);
    REQUIRE_OK(filch_pool_resume(pool));
    settle(pool);
    REQUIRE_LE(stats_of(pool).threads_started, 4 + longest_hold / (10 * MILLISECOND));
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST_EACH(maximum_holds_and_the_stats_show_saturation, variant, 4)
{
    unsigned maximum = variant & 2 ? 2 : 5;
    gate closed = GATE_CLOSED;
    filch_pool *pool = POOL(.parallelism = 2, .max_workers = maximum);
    submit_many(pool, variant & 1 ? gate_pass_declared : gate_pass, &closed, 20);
    WAIT_UNTIL(closed.arrived >= (int)maximum && stats_of(pool).saturations > 0);
    sleep_ns(20 * MILLISECOND);
    REQUIRE_EQ(closed.arrived, maximum);
    REQUIRE_EQ(stats_of(pool).tasks_queued, 20 - maximum);

    gate_open(&closed);
    settle(pool);
    REQUIRE_EQ(closed.arrived, 20);
    REQUIRE_EQ(stats_of(pool).threads_started, maximum);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(default_maximum_allows_thirty_two_blocked_tasks)
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = POOL(0);
    occupy(pool, &closed, 32);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static atomic_int stop;

static void compute_until_stopped(void *unused)
{
    compute_ns(100 * MICROSECOND);
    if (!stop)
        REQUIRE_OK(filch_submit(nullptr, compute_until_stopped, unused));
}

TEST_EACH(surplus_workers_park_though_work_remains, declared, 2)
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = POOL(.parallelism = 2, .max_workers = 8);
    submit_many(pool, declared ? gate_pass_declared : gate_pass, &closed, 8);
    WAIT_UNTIL(closed.arrived == 8);
    submit_many(pool, compute_until_stopped, nullptr, 16);
    gate_open(&closed);
    WAIT_UNTIL(stats_of(pool).workers_parked == 6);
    stop = 1;
    REQUIRE_OK(filch_pool_destroy(pool));
}

#ifndef PLAIN_POSIX /* there a worker that waits long for a CPU gets a stand-in */
TEST(parallelism_bounds_the_tasks_that_compute_at_once)
{
    filch_pool *pool = POOL(.min_workers = 8, .parallelism = 2, .max_workers = 8);
    submit_many(pool, compute_for, AS_POINTER(MILLISECOND), 100);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_LE(running.peak, 2 + 1);
}
#endif

static void require_all_cpus(void *expected)
{
    REQUIRE_EQ(usable_cpus(), AS_INT(expected));
}

static void *submit_from_one_cpu(void *pool)
{
    int all = usable_cpus();
    confine_to_cpus(1);
    submit_many(pool, require_all_cpus, AS_POINTER(all), 100);
    return nullptr;
}

TEST(workers_started_for_a_pinned_thread_get_the_pools_mask)
{
    filch_pool *pool = POOL(.parallelism = 4);
    join_thread(spawn_thread(submit_from_one_cpu, pool));
    REQUIRE_OK(filch_pool_destroy(pool));
}
