/* The system refuses threads. The linker sends the library's requests for them here. */
#include "support/support.h"

#include <limits.h>

static atomic_int threads_allowed = INT_MAX;
static atomic_int refusals;

static bool allows_thread(void)
{
    bool allowed = threads_allowed-- > 0;
    refusals += !allowed;
    return allowed;
}

#ifdef _WIN32 /* A DLL's function is called through a pointer of this name. */
typedef uintptr_t starter(void *, unsigned, unsigned (*)(void *), void *, unsigned, unsigned *);
extern starter *__real___imp__beginthreadex;

static uintptr_t start_if_allowed(void *security, unsigned stack_size, unsigned (*body)(void *),
                                  void *arg, unsigned flags, unsigned *id)
{
    return allows_thread() ? __real___imp__beginthreadex(security, stack_size, body, arg, flags, id)
                           : 0;
}

starter *__wrap___imp__beginthreadex = start_if_allowed;
#else
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*body)(void *), void *arg);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*body)(void *), void *arg);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*body)(void *), void *arg)
{
    return allows_thread() ? __real_pthread_create(thread, attributes, body, arg) : EAGAIN;
}
#endif

static atomic_int hooks_open;

static void open_hook(void *context, unsigned index)
{
    (void)context, (void)index;
    hooks_open++;
}

static void close_hook(void *context, unsigned index)
{
    (void)context, (void)index;
    hooks_open--;
}

TEST_EACH(refusal_at_creation_is_an_error_and_leaks_nothing, allowed, 5)
{
    test_heap heap = {};
    filch_pool *pool = AS_POINTER(1);
    filch_config config = {.min_workers = 4,
                           .on_worker_start = open_hook,
                           .on_worker_exit = close_hook,
                           .allocator = heap_allocator(&heap)};
    threads_allowed = allowed;
    REQUIRE_EQ(filch_pool_create(&pool, &config), -EAGAIN);
    REQUIRE(pool == nullptr);
    REQUIRE_EQ(heap.live_blocks, 0);
    REQUIRE_EQ(hooks_open, 0);
    WAIT_UNTIL(list_threads("filch", nullptr) == 0);
}

TEST(default_pool_reports_the_refusal_and_is_made_later)
{
    atomic_int runs = 0;
    threads_allowed = 0;
    REQUIRE_EQ(filch_submit(nullptr, increment, &runs), -EAGAIN);
    REQUIRE_EQ(fib_by_joins(nullptr, 15), 610);
    threads_allowed = INT_MAX;
    run_on_worker(nullptr, increment, &runs);
    REQUIRE_EQ(runs, 1);
}

TEST(task_is_never_accepted_with_nobody_to_run_it)
{
    tally counts = {};
    filch_pool *pool = POOL(0);
    threads_allowed = 0;
    int accepted = SUBMIT_TALLIED(pool, &counts, .delay_ns = 0) == 0;
    accepted += SUBMIT_TALLIED(pool, &counts, .delay_ns = MILLISECOND) == 0;
    WAIT_UNTIL(counts.finished == accepted);
    REQUIRE_EQ(fib_by_joins(pool, 15), 610);
    REQUIRE_GE(refusals, 1);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_TALLY(counts, accepted, 0);
}

TEST_EACH(failed_growth_carries_on_and_is_retried, declared, 2)
{
    gate closed = GATE_CLOSED;
    filch_pool *pool = POOL(.min_workers = 1, .parallelism = 2, .max_workers = 8);
    threads_allowed = 2;
    submit_many(pool, declared ? gate_pass_declared : gate_pass, &closed, 8);
    WAIT_UNTIL(refusals >= 2 && closed.arrived == 3);
    REQUIRE_EQ(stats_of(pool).threads_started, 3);
    threads_allowed = INT_MAX;
    WAIT_UNTIL(closed.arrived == 8);
    gate_open(&closed);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(pool_that_cannot_grow_finishes_its_work_and_rests)
{
    atomic_int runs = 0;
    filch_pool *pool = POOL(.min_workers = 1, .parallelism = 4);
    threads_allowed = 0;
    submit_many(pool, increment, &runs, 10000);
    REQUIRE_EQ(fib_by_joins(pool, 20), 6765);
    settle(pool);
    REQUIRE_EQ(runs, 10000);
    await_silence("filch");
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST(raised_minimum_is_reached_once_threads_are_allowed)
{
    filch_pool *pool = POOL(0);
    threads_allowed = 0;
    REQUIRE_OK(filch_pool_resize(pool, 3, 0));
    WAIT_UNTIL(refusals >= 1);
    threads_allowed = INT_MAX;
    WAIT_UNTIL(stats_of(pool).workers_alive == 3);
    REQUIRE_OK(filch_pool_destroy(pool));
}

TEST_EACH(refusal_part_way_through_a_batch_loses_no_count, third, 3)
{
    filch_pool *pool = POOL(.on_worker_start = open_hook, .on_worker_exit = close_hook);
    threads_allowed = 11 * third;
    REQUIRE_OK(filch_pool_resize(pool, 32, 32));
    WAIT_UNTIL(refusals >= 2 && hooks_open == 11 * third &&
               stats_of(pool).workers_alive == 11U * (unsigned)third);
    threads_allowed = INT_MAX;
    WAIT_UNTIL(hooks_open == 32 && stats_of(pool).threads_started == 32);
    REQUIRE_EQ(stats_of(pool).workers_alive, 32);
    REQUIRE_OK(filch_pool_destroy(pool));
    REQUIRE_EQ(hooks_open, 0);
}

TEST(pool_is_destroyed_while_its_threads_start_each_other)
{
    for (int round = 0; round < SCALED(40); round++) {
        threads_allowed = INT_MAX;
        filch_pool *pool = POOL(.on_worker_start = open_hook, .on_worker_exit = close_hook);
        threads_allowed = round;
        REQUIRE_OK(filch_pool_resize(pool, 32, 32));
        WAIT_UNTIL(threads_allowed < round);
        REQUIRE_OK(filch_pool_destroy(pool));
        REQUIRE_EQ(hooks_open, 0);
    }
    WAIT_UNTIL(list_threads("filch", nullptr) == 0);
}
