/* A pool that has ended keeps no thread, and a thread that ends harms no pool. */
#include "host/aborting.h"
#include "parallel/every_algorithm.h"
#include "task/every_wait.h"

#include <stdio.h>
#include <unistd.h>

TEST_EACH(pool_that_has_shut_down_keeps_no_thread, variant, 8)
{
    gate closed = GATE_CLOSED;
    filch_shutdown_mode mode = variant & 1 ? FILCH_DISCARD : FILCH_DRAIN;
    filch_pool *pool = variant & 2 ? nullptr : POOL(.min_workers = 2);
    occupy(pool, &closed, 4);
    if (variant & 4)
        REQUIRE_EQ(filch_pool_shutdown(pool, mode, 0), -ETIMEDOUT);
    gate_open(&closed);
    if (!(variant & 4))
        REQUIRE_OK(filch_pool_shutdown(pool, mode, FILCH_FOREVER));
    WAIT_UNTIL(list_threads("filch", nullptr) == 0);

    REQUIRE_EQ(fib_by_joins(pool, 15), 610);
    REQUIRE_EQ(list_threads("filch", nullptr), 0);
    REQUIRE_OK(filch_pool_shutdown(pool, mode, FILCH_FOREVER));
    REQUIRE_OK(filch_pool_destroy(pool));
}

/* ThreadSanitizer fails a process that exits with a thread which has ended and was never joined. */
TEST(last_thread_to_retire_is_joined_while_the_pool_lives)
{
    REQUIRE_OK(filch_default_pool_configure(&(filch_config){.idle_timeout_ms = 1}));
    run_on_worker(nullptr, do_nothing, nullptr);
    WAIT_UNTIL(list_threads("filch", nullptr) == 1);
    await_silence("filch");
    REQUIRE_EQ(stats_of(nullptr).threads_retired, stats_of(nullptr).threads_started);
}

/* ThreadSanitizer has a thread of its own, and Check's memory is held only by main's stack. */
#if !UNDER_SANITIZER
static void shut_down_and_end_main_thread(void *unused)
{
    alarm(20);
    run_on_worker(nullptr, do_nothing, unused);
    REQUIRE_OK(filch_pool_shutdown(nullptr, FILCH_DRAIN, FILCH_FOREVER));
    pthread_exit(nullptr);
}

TEST(process_ends_with_its_main_thread_once_the_default_pool_is_shut_down)
{
    require_child_succeeds(shut_down_and_end_main_thread, nullptr);
}
#endif

static atomic_int got_through;

static void compute_a_while(void *unused)
{
    (void)unused;
    compute_ns(200 * MICROSECOND);
}

static void use_pool(filch_pool *pool)
{
    for (wait_kind kind = 0; kind < WAITS; kind++)
        start_and_await(kind, pool, compute_a_while, nullptr,
                        kind % 2 ? LONG_ENOUGH : FILCH_FOREVER);
    for (algorithm by = 0; by < ALGORITHMS; by++)
        job_complete(&(job){.by = by, .pool = pool, .count = 8, .step = compute_a_while});
    submit_many(pool, compute_a_while, nullptr, 8);
    settle(pool);
}

static void *use_filch_with_a_cancellation_pending(void *sink)
{
    REQUIRE_OK(pthread_cancel(pthread_self()));
    use_pool(nullptr);
    filch_pool *own = POOL(.min_workers = 2, .queue_limit = 1);
    REQUIRE_OK(filch_trace_start("/dev/null", nullptr));
    use_pool(own);
    REQUIRE_OK(filch_trace_stop());
    REQUIRE_OK(filch_pool_dump(own, AS_INT(sink)));
    REQUIRE_OK(filch_pool_resize(own, 0, 0));
    REQUIRE_OK(filch_pool_destroy(own));
    got_through = 1;
    pthread_testcancel();
    return nullptr;
}

TEST(no_call_is_a_cancellation_point)
{
    FILE *sink = tmpfile();
    REQUIRE(sink);
    pthread_t first = spawn_thread(use_filch_with_a_cancellation_pending, AS_POINTER(fileno(sink)));
    REQUIRE(join_thread(first) == PTHREAD_CANCELED);
    REQUIRE(got_through);
    use_pool(nullptr);
    fclose(sink);
}

static void exit_thread(void *unused)
{
    pthread_exit(unused);
}

static void cancel_thread(void *unused)
{
    (void)unused;
    pthread_cancel(pthread_self());
    pthread_testcancel();
}

static void *end_in_a_loop(void *way_to_end)
{
    job_complete(&(job){.by = BY_LOOP, .count = 100, .step = *(filch_fn *)way_to_end});
    return nullptr;
}

static void end_a_callers_thread(void *way_to_end)
{
    alarm(20);
    join_thread(spawn_thread(end_in_a_loop, way_to_end));
    settle(nullptr);
}

static void end_a_workers_thread(void *way_to_end)
{
    alarm(20);
    run_on_worker(nullptr, *(filch_fn *)way_to_end, nullptr);
}

TEST_EACH(thread_that_ends_inside_a_task_aborts_with_the_cause, variant, 4)
{
    filch_fn way_to_end = variant & 1 ? cancel_thread : exit_thread;
    child_outcome child =
        run_in_child(variant & 2 ? end_a_callers_thread : end_a_workers_thread, &way_to_end);
    require_aborted(&child, variant & 1 ? "cancel" : "pthread_exit");
}
