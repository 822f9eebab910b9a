/* queue_limit holds back outside submitters, and never the pool's own tasks. */
#include "support/support.h"

enum { LIMIT = 4 };

static filch_pool *pool;
static tally counts;
static atomic_int submitters_through;

static void make_full_pool(void)
{
    pool = POOL(.queue_limit = LIMIT, .parallelism = 2);
    REQUIRE_OK(filch_pool_pause(pool));
    for (int i = 0; i < LIMIT; i++)
        REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .priority = (filch_priority)(i % 3 - 1)));
}

TEST(full_queue_refuses_or_times_out_as_asked)
{
    filch_future *future = AS_POINTER(1);
    filch_group *group;
    make_full_pool();
    REQUIRE_OK(filch_group_create(pool, &group));
    REQUIRE_EQ(SUBMIT_TALLIED(pool, &counts, .no_wait = true), -EAGAIN);
    REQUIRE_EQ(SUBMIT_TALLIED(pool, &counts, .no_wait = true, .group = group), -EAGAIN);
    REQUIRE_EQ(filch_async_with(pool, &future, tally_run_async, &counts,
                                &(filch_task_options){.no_wait = true}),
               -EAGAIN);
    REQUIRE(future == nullptr);
    int64_t start = now_ns();
    REQUIRE_EQ(SUBMIT_TALLIED(pool, &counts, .wait_ns = 5 * MILLISECOND), -ETIMEDOUT);
    REQUIRE_GE(now_ns() - start, 5 * MILLISECOND);
    REQUIRE_OK(filch_group_wait(group, 0));
    filch_group_destroy(group);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_TALLY(counts, LIMIT, 0);
}

TEST(running_and_delayed_tasks_take_no_room)
{
    gate closed = GATE_CLOSED;
    pool = POOL(.queue_limit = 1, .max_workers = 1);
    occupy(pool, &closed, 1);
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .no_wait = true, .delay_ns = MILLISECOND));
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .no_wait = true));
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .no_wait = true, .delay_ns = MILLISECOND));
    gate_open(&closed);
    settle(pool);

    REQUIRE_OK(filch_pool_pause(pool));
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .no_wait = true));
    REQUIRE_EQ(SUBMIT_TALLIED(pool, &counts, .no_wait = true), -EAGAIN);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_TALLY(counts, 4, 0);
}

static void *submit_and_report(void *unused)
{
    (void)unused;
    int status = SUBMIT_TALLIED(pool, &counts, .delay_ns = 0);
    submitters_through++;
    return AS_POINTER(status);
}

enum { BY_RESUME, BY_DRAIN, BY_DISCARD, WAYS };

TEST_EACH(waiting_submitters_are_released, way, WAYS)
{
    pthread_t submitters[8];
    int accepted = LIMIT;
    make_full_pool();
    for (size_t i = 0; i < COUNT_OF(submitters); i++)
        submitters[i] = spawn_thread(submit_and_report, nullptr);
    sleep_ns(20 * MILLISECOND);
    REQUIRE_EQ(submitters_through, 0);

    if (way == BY_RESUME)
        REQUIRE_OK(filch_pool_resume(pool));
    else
        REQUIRE_OK(filch_pool_shutdown(pool, way == BY_DRAIN ? FILCH_DRAIN : FILCH_DISCARD, HOUR));
    for (size_t i = 0; i < COUNT_OF(submitters); i++) {
        int status = AS_INT(join_thread(submitters[i]));
        REQUIRE(status == 0 || (way != BY_RESUME && status == -ESHUTDOWN));
        accepted += status == 0;
    }
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(counts.finished + counts.cancelled, accepted);
}

TEST(shutdown_releases_submitters_before_there_is_room)
{
    gate closed = GATE_CLOSED;
    pool = POOL(.queue_limit = 1, .max_workers = 1);
    occupy(pool, &closed, 1);
    REQUIRE_OK(filch_submit(pool, do_nothing, nullptr));
    pthread_t submitter = spawn_thread(submit_and_report, nullptr);
    sleep_ns(5 * MILLISECOND);
    REQUIRE_EQ(filch_pool_shutdown(pool, FILCH_DRAIN, 0), -ETIMEDOUT);
    REQUIRE_EQ(AS_INT(join_thread(submitter)), -ESHUTDOWN);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}

static void submit_far_past_the_limit(void *unused)
{
    (void)unused;
    for (int i = 0; i < 100; i++)
        REQUIRE_OK(SUBMIT_TALLIED(nullptr, &counts, .no_wait = i % 2,
                                  .priority = (filch_priority)(i % 3 - 1)));
}

TEST_EACH(tasks_that_submit_never_wait_for_room, extra_workers, 2)
{
    pool = POOL(.queue_limit = 1, .max_workers = 1 + (unsigned)extra_workers);
    submit_many(pool, submit_far_past_the_limit, nullptr, 50);
    settle(pool);
    REQUIRE_TALLY(counts, 5000, 0);

    REQUIRE_OK(filch_pool_pause(pool));
    REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .no_wait = true));
    REQUIRE_EQ(SUBMIT_TALLIED(pool, &counts, .no_wait = true), -EAGAIN);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(cancelled_tasks_give_their_room_back)
{
    pool = POOL(.queue_limit = 2);
    for (int i = 0; i < 1000; i++) {
        filch_future *future;
        filch_group *group;
        REQUIRE_OK(filch_async(pool, &future, identity, nullptr));
        filch_future_cancel(future);
        filch_future_release(future);
        REQUIRE_OK(filch_group_create(pool, &group));
        REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group));
        filch_group_cancel(group);
        REQUIRE_OK(SUBMIT_TALLIED(pool, &counts, .group = group));
        filch_group_destroy(group);
    }
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(counts.finished + counts.cancelled, 2000);
}

enum { FLOOD = RUNS_SLOWLY ? 20000 : 5000000, FLOOD_LIMIT = 256, FLOOD_WORKERS = 2 };

static test_heap heap;
static atomic_int flood_accepted;
static atomic_int flood_started;

static void slow_task_with_a_child(void *runs)
{
    flood_started++;
    compute_ns(300);
    REQUIRE_OK(filch_submit(nullptr, increment, runs));
}

static void *flood(void *runs)
{
    for (int i = 0; i < FLOOD; i++) {
        REQUIRE_OK(filch_submit(pool, slow_task_with_a_child, runs));
        int accepted = ++flood_accepted;
        REQUIRE_LE(accepted - flood_started, FLOOD_LIMIT + FLOOD_WORKERS);
        /* Reclaiming lags when its thread is short of a CPU. */
        WAIT_UNTIL(heap.live_bytes < 3L * 1024 * 1024);
    }
    return nullptr;
}

TEST(queue_and_memory_stay_flat_under_a_flood)
{
    atomic_int runs = 0;
    pool = POOL(.queue_limit = FLOOD_LIMIT, .parallelism = FLOOD_WORKERS,
                .max_workers = FLOOD_WORKERS, .allocator = heap_allocator(&heap));
    pthread_t other = spawn_thread(flood, &runs);
    flood(&runs);
    join_thread(other);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(runs, 2 * FLOOD);
}
