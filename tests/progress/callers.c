/* A thread that starts a fork-join or an algorithm works on it at once, whatever the pool does. */
#include "parallel/every_algorithm.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int arrived, released;

static void take_lock(void *unused)
{
    (void)unused;
    arrived++;
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
}

TEST_EACH(caller_may_hold_a_lock_that_every_worker_waits_for, variant, 2 * ALGORITHMS)
{
    job work = {.by = (algorithm)(variant / 2), .count = 200, .step = do_nothing};
    work.pool = variant % 2 ? fixed_pool(2) : nullptr;
    pthread_mutex_lock(&lock);
    submit_many(work.pool, take_lock, nullptr, 200);
    WAIT_UNTIL(arrived >= (work.pool ? 2 : 32));
    job_complete(&work);
    pthread_mutex_unlock(&lock);
    settle(work.pool);
    REQUIRE_EQ(arrived, 200);
    REQUIRE_OK(filch_pool_destroy(work.pool));
}

static void compute_until_released(void *unused)
{
    (void)unused;
    arrived++;
    SPIN_UNTIL(released);
}

/* The cap leaves nobody but the caller to do the job. */
TEST_EACH(caller_needs_no_slot_while_long_tasks_hold_them_all, variant, 2 * ALGORITHMS)
{
    job work = {.by = (algorithm)(variant / 2), .pool = fixed_pool(2), .step = do_nothing};
    filch_pool *other = POOL(0);
    submit_many(work.pool, compute_until_released, nullptr, 4);
    WAIT_UNTIL(arrived == 2);
    for (work.count = 1; work.count <= 100; work.count *= 10)
        if (variant % 2)
            run_on_worker(other, job_complete, &work);
        else
            job_complete(&work);
    released = 1;
    REQUIRE_OK(filch_pool_destroy(other));
    REQUIRE_OK(filch_pool_destroy(work.pool));
}

static void require_thread(void *thread)
{
    REQUIRE(pthread_equal(*(pthread_t *)thread, pthread_self()));
}

TEST(join_from_outside_starts_on_its_caller_while_the_default_pool_is_busy)
{
    pthread_t self = pthread_self();
    int slots = (int)filch_pool_parallelism(nullptr);
    submit_many(nullptr, compute_until_released, nullptr, slots + 2);
    WAIT_UNTIL(arrived >= slots);
    filch_join(require_thread, &self, do_nothing, nullptr);
    released = 1;
    settle(nullptr);
}

static void compute_a_moment(void *unused)
{
    (void)unused;
    compute_ns(50 * MICROSECOND);
}

static void *call_until_released(void *pool)
{
    job work = {.by = BY_LOOP, .pool = pool, .count = 100, .step = compute_a_moment};
    for (arrived++; !released;)
        job_complete(&work);
    return nullptr;
}

static void *stay_in_one_call_until_released(void *pool)
{
    filch_run(pool, compute_until_released, nullptr);
    return nullptr;
}

TEST_EACH(crowd_of_callers_starves_no_queued_task, variant, 4)
{
    pthread_t callers[6];
    tally counts = {};
    filch_pool *pool = variant & 1 ? fixed_pool(2) : POOL(.parallelism = 2);
    for (size_t i = 0; i < COUNT_OF(callers); i++)
        callers[i] =
            spawn_thread(variant & 2 ? stay_in_one_call_until_released : call_until_released, pool);
    WAIT_UNTIL(arrived == COUNT_OF(callers));
    for (int i = 0; i < 30; i++)
        REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .priority = (filch_priority)(i % 3 - 1)));
    WAIT_UNTIL(counts.finished == 30);
    released = 1;
    for (size_t i = 0; i < COUNT_OF(callers); i++)
        join_thread(callers[i]);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void resubmit_until_released(void *unused)
{
    compute_a_moment(unused);
    if (!released)
        REQUIRE_OK(filch_submit(nullptr, resubmit_until_released, unused));
}

static void compute_until_a_worker_parks(void *pool)
{
    SPIN_UNTIL(stats_of(pool).workers_parked == 1);
}

TEST(worker_that_a_caller_made_surplus_parks_and_comes_back)
{
    filch_pool *pool = fixed_pool(2);
    submit_many(pool, resubmit_until_released, nullptr, 16);
    WAIT_UNTIL(stats_of(pool).workers_busy == 2);
    filch_run(pool, compute_until_a_worker_parks, pool);
    WAIT_UNTIL(stats_of(pool).workers_busy == 2);
    released = 1;
    REQUIRE_OK(filch_pool_destroy(pool));
}
