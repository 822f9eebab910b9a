/* Which thread runs a fork-join that starts outside the pool. */
#include "shared_tasks.h"
#include "support/support.h"

static void note_thread(void *thread)
{
    *(pthread_t *)thread = pthread_self();
}

static bool caller_takes_part(filch_pool *pool)
{
    pthread_t runner;
    filch_run(pool, note_thread, &runner);
    return pthread_equal(runner, pthread_self());
}

TEST(caller_takes_a_free_slot_and_needs_no_worker)
{
    filch_pool *pool = POOL(.parallelism = 2);
    REQUIRE(caller_takes_part(pool));
    REQUIRE_EQ(stats_of(pool).threads_started, 0);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(fifo_pool_runs_the_job_on_a_worker_in_its_turn)
{
    filch_pool *pool = POOL(.max_workers = 1);
    REQUIRE(!caller_takes_part(pool));
    for (int i = 0; i < 100; i++)
        REQUIRE_OK(filch_submit(pool, journal_note, AS_POINTER(i)));
    filch_run(pool, journal_note, AS_POINTER(100));
    journal_require_ascending(101);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void *report_taking_part(void *pool)
{
    return AS_POINTER(caller_takes_part(pool));
}

TEST(caller_takes_part_though_no_slot_is_free)
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = fixed_pool(2);
    occupy(pool, &closed, 2);
    REQUIRE(caller_takes_part(pool));
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(job_waits_while_the_pool_is_paused)
{
    filch_pool *pool = POOL(.parallelism = 2);
    REQUIRE_OK(filch_pool_pause(pool));
    pthread_t caller = spawn_thread(report_taking_part, pool);
    WAIT_UNTIL(stats_of(pool).tasks_queued == 1);
    REQUIRE_OK(filch_pool_resume(pool));
    REQUIRE(!join_thread(caller));
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void *compute_fib(void *pool)
{
    for (int round = 0; round < SCALED(500); round++)
        REQUIRE_EQ(FILCH_RUN(pool, fib, 15), 610);
    return nullptr;
}

TEST(job_that_is_discarded_is_still_computed)
{
    filch_pool *pool = POOL(.parallelism = 2);
    REQUIRE_OK(filch_pool_pause(pool));
    pthread_t caller = spawn_thread(compute_fib, pool);
    WAIT_UNTIL(stats_of(pool).tasks_queued == 1);
    REQUIRE_OK(filch_pool_shutdown(pool, FILCH_DISCARD, FILCH_FOREVER));
    join_thread(caller);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST_EACH(pool_that_was_shut_down_computes_on_the_caller, discard, 2)
{
    filch_pool *pool = POOL(.min_workers = 2);
    REQUIRE_OK(filch_pool_shutdown(pool, discard ? FILCH_DISCARD : FILCH_DRAIN, FILCH_FOREVER));
    REQUIRE(caller_takes_part(pool));
    REQUIRE_EQ(FILCH_RUN(pool, fib, 20), 6765);
    REQUIRE_EQ(fib_by_joins(pool, 20), 6765);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(pool_without_memory_still_computes)
{
    test_heap heap = {};
    filch_pool *pool = POOL(.parallelism = 2, .allocator = heap_allocator(&heap));
    heap_fail_after(&heap, 0);
    REQUIRE_EQ(FILCH_RUN(pool, fib, 20), 6765);
    REQUIRE_EQ(fib_by_joins(pool, 20), 6765);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(heap.live_blocks, 0);
}

TEST(more_callers_than_slots_all_get_their_answers)
{
    pthread_t callers[8];
    filch_pool *pool = POOL(.parallelism = 3);
    for (size_t i = 0; i < COUNT_OF(callers); i++)
        callers[i] = spawn_thread(compute_fib, pool);
    for (size_t i = 0; i < COUNT_OF(callers); i++)
        join_thread(callers[i]);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void act_as_a_task(void *runs)
{
    REQUIRE_EQ(filch_pool_parallelism(nullptr), 5);
    REQUIRE_EQ(filch_pool_wait(nullptr, FILCH_FOREVER), -EDEADLK);
    submit_many(nullptr, increment, runs, 1000);
}

TEST(tasks_that_the_caller_submitted_run_after_it_has_left)
{
    atomic_int runs = 0;
    filch_pool *pool = POOL(.parallelism = 5);
    filch_run(pool, act_as_a_task, &runs);
    WAIT_UNTIL(runs == 1000);
    REQUIRE_OK(filch_pool_destroy(pool));
}

typedef struct {
    filch_pool *pool;
    gate closed;
} held_job;

static void *run_held_job(void *arg)
{
    held_job *job = arg;
    filch_run(job->pool, gate_pass, &job->closed);
    return nullptr;
}

TEST(pool_wait_covers_a_caller_that_takes_part)
{
    held_job job = {POOL(.parallelism = 2), GATE_CLOSED};
    pthread_t caller = spawn_thread(run_held_job, &job);
    WAIT_UNTIL(job.closed.arrived == 1);
    REQUIRE_EQ(filch_pool_wait(job.pool, MILLISECOND), -ETIMEDOUT);
    gate_open(&job.closed);
    REQUIRE_OK(filch_pool_destroy(job.pool));
    join_thread(caller);
}

TEST(join_outside_any_task_uses_the_default_pool)
{
    meeting both = {.expected = 2};
    REQUIRE_OK(filch_pool_resize(nullptr, 2, 0));
    filch_join(meet, &both, meet, &both);
    REQUIRE_GE(stats_of(nullptr).steals, 1);
}

TEST(running_a_null_function_does_nothing)
{
    filch_pool *pool = POOL(0);
    filch_run(pool, nullptr, nullptr);
    REQUIRE_EQ(stats_of(pool).tasks_run, 0);
    REQUIRE_OK(filch_pool_destroy(pool));
}
