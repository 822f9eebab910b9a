/* An algorithm in a cancelled task either does all its work or says that it did not. */
#include "parallel/every_algorithm.h"
#include "task/futures.h"

typedef enum { ITS_FUTURE, ITS_GROUP, ITS_TIMER, AN_OUTER_LOOP, A_DISCARD, CAUSES } cause;

static filch_pool *pool;
static filch_group *group;
static filch_future *future;
static filch_timer *timer;
static job work;
static int status;
static atomic_int was_cancelled;

static void await_cancellation(void *unused)
{
    (void)unused;
    SPIN_UNTIL(was_cancelled);
}

static void run_work(void *unused)
{
    (void)unused;
    status = job_run(&work);
    REQUIRE(filch_cancelled());
}

static void *run_work_async(void *unused)
{
    run_work(unused);
    return nullptr;
}

static void run_work_in_a_loop(void *unused)
{
    job outer = {.by = BY_LOOP, .count = 1, .step = run_work, .arg = unused, .group = group};
    REQUIRE_EQ(job_run(&outer), -ECANCELED);
}

static void start(cause why)
{
    if (why == ITS_GROUP)
        REQUIRE_OK(filch_group_submit(group, run_work, nullptr));
    else if (why == ITS_TIMER)
        REQUIRE_OK(filch_timer_start(pool, &timer, run_work, nullptr, 0, HOUR));
    else if (why == AN_OUTER_LOOP)
        REQUIRE_OK(filch_submit(pool, run_work_in_a_loop, nullptr));
    else
        future = async(pool, run_work_async, nullptr);
}

static void cancel(cause why)
{
    if (why == ITS_FUTURE)
        REQUIRE_EQ(filch_future_cancel(future), -EBUSY);
    else if (why == ITS_TIMER)
        REQUIRE_EQ(filch_timer_cancel(timer), -EBUSY);
    else if (why == A_DISCARD)
        REQUIRE_EQ(filch_pool_shutdown(pool, FILCH_DISCARD, 0), -ETIMEDOUT);
    else
        filch_group_cancel(group);
}

/* Cancels the task during the algorithm's first steps, and gives the algorithm's status. */
static int cancel_midway(algorithm by, bool cancellable, cause why, filch_pool *elsewhere)
{
    pool = POOL(.parallelism = 2);
    group = group_of(pool);
    future = nullptr, timer = nullptr, was_cancelled = 0;
    work = (job){.by = by,
                 .pool = elsewhere,
                 .count = 200,
                 .step = await_cancellation,
                 .cancellable = cancellable};
    start(why);
    WAIT_UNTIL(work.begun > 0);
    cancel(why);
    was_cancelled = 1;
    REQUIRE_OK(filch_pool_destroy(pool));
    filch_group_destroy(group);
    filch_future_release(future);
    filch_timer_release(timer);
    return status;
}

/* Where the algorithm runs: in the task's own pool, in another, or in one that queues its job. */
enum { PLACES = 3 };

static filch_pool *pool_at(int place)
{
    return place == 0 ? nullptr : POOL(.parallelism = 2, .fifo = place == 2);
}

TEST_EACH(plain_algorithm_runs_to_its_end_in_a_cancelled_task, variant, PLACES *BY_GRAPH)
{
    filch_pool *elsewhere = pool_at(variant % PLACES);
    for (cause why = 0; why < CAUSES; why++)
        REQUIRE_OK(cancel_midway((algorithm)(variant / PLACES), false, why, elsewhere));
    REQUIRE_OK(filch_pool_destroy(elsewhere));
}

TEST_EACH(cancellation_follows_into_any_pool, variant, PLACES *STOPPABLE_ALGORITHMS)
{
    algorithm by = (algorithm)(BY_LOOP + variant / PLACES);
    filch_pool *elsewhere = pool_at(variant % PLACES);
    for (cause why = 0; why < CAUSES; why++) {
        REQUIRE_EQ(cancel_midway(by, by < BY_GRAPH, why, elsewhere), -ECANCELED);
        REQUIRE_LE(work.begun, work.count - 1);
    }
    REQUIRE_OK(filch_pool_destroy(elsewhere));
}

static void complete_every_plain_algorithm(filch_pool *in, algorithm end)
{
    for (algorithm by = 0; by < end; by++)
        job_complete(&(job){.by = by, .pool = in, .count = 200, .step = do_nothing});
}

static void cancel_own_group_and_compute(void *unused)
{
    (void)unused;
    filch_group_cancel(group);
    complete_every_plain_algorithm(nullptr, BY_GRAPH);
}

TEST(plain_algorithm_runs_in_a_task_that_was_cancelled_before)
{
    group = group_of(nullptr);
    REQUIRE_OK(filch_group_submit(group, cancel_own_group_and_compute, nullptr));
    REQUIRE_EQ(filch_group_wait(group, FILCH_FOREVER), -ECANCELED);
    filch_group_destroy(group);
}

TEST(plain_algorithm_runs_though_the_default_pool_cannot_be_made)
{
    static char setting[] = "FILCH_WORKERS=many";
    REQUIRE_OK(putenv(setting));
    complete_every_plain_algorithm(nullptr, BY_GRAPH);
}

TEST_EACH(plain_algorithm_runs_in_a_pool_that_was_shut_down, discards, 2)
{
    pool = POOL(0);
    REQUIRE_OK(filch_pool_shutdown(pool, discards ? FILCH_DISCARD : FILCH_DRAIN, FILCH_FOREVER));
    complete_every_plain_algorithm(pool, BY_GRAPH);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST_EACH(plain_loop_runs_without_memory, fifo, 2)
{
    test_heap heap = {};
    pool = POOL(.fifo = fifo, .allocator = heap_allocator(&heap));
    heap_fail_after(&heap, 0);
    complete_every_plain_algorithm(pool, BY_STABLE_SORT);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void *complete_as_a_caller(void *unused)
{
    job_complete(&work);
    return unused;
}

TEST_EACH(plain_algorithm_of_an_outside_thread_outlasts_a_discard, variant, 2 * BY_GRAPH)
{
    pool = POOL(.parallelism = 2, .fifo = variant % 2);
    work = (job){
        .by = (algorithm)(variant / 2), .pool = pool, .count = 200, .step = await_cancellation};
    pthread_t caller = spawn_thread(complete_as_a_caller, nullptr);
    WAIT_UNTIL(work.begun > 0);
    cancel(A_DISCARD);
    was_cancelled = 1;
    join_thread(caller);
    REQUIRE_OK(filch_pool_destroy(pool));
}
